#include "binary/ptx/effect.hpp"

#include <algorithm>
#include <array>

#include "util/lists.hpp"
#include "util/text.hpp"

namespace warpmend {
namespace {

using Names = std::initializer_list<std::string_view>;

bool is_arithmetic(std::string_view operation) {
  static constexpr auto names = std::to_array<std::string_view>(
      {"add",  "sub",  "mul",  "fma",   "mad",   "setp", "div",  "rem", "min",  "max",  "neg",
       "abs",  "xor",  "rcp",  "sqrt",  "rsqrt", "sin",  "cos",  "lg2", "ex2",  "tanh", "set",
       "addc", "subc", "madc", "mul24", "mad24", "dp4a", "dp2a", "sad", "popc", "clz",  "testp"});
  return has(names, operation);
}

std::vector<Register> registers_at(const PtxInstruction& instruction, std::uint32_t first,
                                   std::uint32_t last) {
  std::vector<Register> found;
  for (const auto& operand : instruction.registers) {
    if (!operand.in_address && operand.position >= first && operand.position <= last) {
      found.push_back(operand.name);
    }
  }
  return found;
}

Sink memory_sink(std::string_view opcode) {
  if (contains(opcode, ".local")) return Sink::none;
  if (contains(opcode, ".param")) return Sink::call;
  return contains(opcode, ".shared") ? Sink::shared_memory : Sink::global_memory;
}

void trace_result(const PtxInstruction& instruction, std::string_view operation, Effect& effect) {
  const auto last = instruction.operand_count - 1;
  const auto inputs = registers_at(instruction, 1, last);
  if (is_arithmetic(operation)) {
    effect.sources = inputs;
    effect.computes = true;
  } else if (has(Names{"mov", "cvt", "cvta", "not", "shl", "shr", "bfe"}, operation)) {
    // Packing a defined half with an undefined one is how structures are built.
    effect.sources = operation == "mov" || operation == "cvt" ? inputs : registers_at(instruction, 1, 1);
    effect.needs_all = true;
    effect.is_folded_nan = operation == "mov" && names_folded_nan(instruction);
  } else if (operation == "and" || operation == "or") {
    // A defined operand may mask the other away. A constant one does not, or the compiler would have folded
    // it.
    effect.sources = inputs;
    effect.needs_all = true;
  } else if (operation == "selp") {
    const auto choices = registers_at(instruction, 1, 2);
    effect.needs_all = choices.size() == 2;
    if (effect.needs_all) effect.sources = choices;
  } else if (operation == "shfl") {
    effect.sources = registers_at(instruction, 1, 1);
    effect.only_first_result = true;
    effect.crosses_lanes = true;
  } else if (operation == "mma" || instruction.opcode.starts_with("wmma.mma")) {
    // Only the accumulator: rows of the factors that are never used may be left undefined.
    effect.sources = registers_at(instruction, 3, 3);
    effect.computes = effect.crosses_lanes = true;
  }
}

}  // namespace

bool names_folded_nan(const PtxInstruction& instruction) {
  return std::ranges::any_of(
      Names{" 0f7FC00000", " 0d7FF8000000000000", " 2143289344;", " 9221120237041090560;"},
      [&](auto constant) { return contains(instruction.text, constant); });
}

Effect effect_of(const PtxInstruction& instruction) {
  const auto opcode = instruction.opcode;
  const auto operation = operation_of(opcode);
  const auto last = instruction.operand_count - 1;
  Effect effect{.written = registers_at(instruction, 0, 0), .is_guarded = instruction.guard.has_value()};
  for (const auto& operand : instruction.registers) {
    if (operand.in_address && !effect.is_guarded) effect.addresses.push_back(operand.name);
  }
  if (has(Names{"bra", "brx", "ret", "exit", "trap"}, operation)) {
    effect.sink = Sink::branch;
    effect.consumed = std::exchange(effect.written, {});
    if (instruction.guard) effect.consumed.push_back(*instruction.guard);
    effect.is_guarded = false;
  } else if (has(Names{"st", "red", "atom"}, operation) || opcode.starts_with("wmma.store")) {
    effect.sink = memory_sink(opcode);
    if (effect.sink != Sink::none) effect.consumed = registers_at(instruction, 1, last);
    effect.may_store_padding = contains(opcode, ".v2") || contains(opcode, ".v4") ||
                               contains(opcode, ".v8") || opcode.ends_with("8");
  } else {
    trace_result(instruction, operation, effect);
  }
  return effect;
}

}  // namespace warpmend
