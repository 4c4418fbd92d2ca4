#include "binary/ptx/folded_sums.hpp"

#include <algorithm>
#include <unordered_set>

#include "binary/ptx/lexer.hpp"
#include "util/lists.hpp"
#include "util/text.hpp"

namespace warpmend {
namespace {

bool ignores_a_parameter(const PtxFunction& kernel) {
  std::unordered_set<std::string_view> unused;
  PtxLexer parameters(kernel.parameters);
  for (auto word = parameters.next(); !word.empty(); word = parameters.next()) {
    if (contains(word, "_param_")) unused.insert(word);
  }
  PtxLexer body(kernel.body);
  for (auto word = body.next(); !word.empty(); word = body.next()) unused.erase(word);
  return !unused.empty();
}

std::optional<std::size_t> sum_with_nan(const PtxBody& body) {
  for (std::size_t i = 0; i < body.instructions.size(); ++i) {
    const auto& instruction = body.instructions[i];
    const bool adds =
        has(std::initializer_list<std::string_view>{"add", "sub", "fma"}, operation_of(instruction.opcode));
    if (adds && contains(instruction.opcode, ".f") && names_folded_nan(instruction)) return i;
  }
  return std::nullopt;
}

/// The last store, when every store is of NaN.
std::optional<std::size_t> only_stores_nan(const PtxBody& body) {
  std::vector<bool> holds_nan(body.register_count);
  std::optional<std::size_t> store;
  for (std::size_t i = 0; i < body.instructions.size(); ++i) {
    const auto effect = effect_of(body.instructions[i]);
    for (const auto name : effect.written) holds_nan[name] = effect.is_folded_nan;
    if (effect.sink != Sink::global_memory) continue;
    const bool is_nan =
        effect.consumed.empty()
            ? names_folded_nan(body.instructions[i])
            : std::ranges::all_of(effect.consumed, [&](auto name) { return holds_nan[name]; });
    if (!is_nan) return std::nullopt;
    store = i;
  }
  return store;
}

}  // namespace

std::optional<UnsetUse> find_folded_sum(const PtxFunction& function, const PtxBody& body) {
  auto place = sum_with_nan(body);
  if (!place && function.is_kernel) {
    place = only_stores_nan(body);
    // The inputs of a sum that was folded whole go unread, which tells it from a kernel that fills with NaN.
    if (place && !ignores_a_parameter(function)) place.reset();
  }
  if (!place) return std::nullopt;
  return UnsetUse{.certainty = Certainty::folded, .first_read = *place, .harm = *place};
}

}  // namespace warpmend
