#include "binary/ptx/lint.hpp"

#include <algorithm>
#include <unordered_map>

#include "binary/formats/kernel.hpp"
#include "binary/ptx/folded_sums.hpp"
#include "binary/ptx/lexer.hpp"
#include "binary/ptx/module.hpp"
#include "binary/ptx/unset_values.hpp"
#include "util/byte_reader.hpp"
#include "util/demangle.hpp"
#include "util/format.hpp"

namespace warpmend {
namespace {

CodePlace place_of(const PtxInstruction& instruction, const PtxModule& module) {
  const auto file_of = [&](PtxLocation location) {
    const auto found = module.files.find(location.file);
    return found == module.files.end() || location.line == 0 ? "" : replace_all(found->second, "\\\\", "\\");
  };
  CodePlace place{.instruction = join(split(instruction.text.substr(0, 200)), " ")};
  // The fault is not in the toolkit's __shfl_sync or atomicAdd, but in the line that calls it.
  const auto inner_file = file_of(instruction.location);
  const bool in_toolkit = contains(inner_file, "/include/") &&
                          (inner_file.ends_with(".hpp") || contains(inner_file, "/crt/")) &&
                          contains(lower(inner_file), "cuda");
  const auto shown = in_toolkit ? instruction.outermost : instruction.location;
  place.file = file_of(shown);
  if (place.file.empty()) return place;
  place.line = shown.line;
  if (shown.file != instruction.outermost.file || shown.line != instruction.outermost.line) {
    place.inlined_at = format("{}:{}", file_of(instruction.outermost), instruction.outermost.line);
  }
  return place;
}

/// For each function that a kernel of this module leads to, the first such kernel.
std::unordered_map<std::string_view, std::string_view> calling_kernels(const PtxModule& module) {
  std::unordered_map<std::string_view, std::string_view> bodies;
  for (const auto& function : module.functions) bodies.emplace(function.name, function.body);
  std::unordered_map<std::string_view, std::string_view> kernel_of;
  for (const auto& kernel : module.functions) {
    if (!kernel.is_kernel) continue;
    for (std::vector waiting{kernel.body}; !waiting.empty();) {
      PtxLexer lexer(waiting.back());
      waiting.pop_back();
      for (auto word = lexer.next(); !word.empty(); word = lexer.next()) {
        const auto callee = bodies.find(word);
        if (callee != bodies.end() && kernel_of.emplace(word, kernel.name).second)
          waiting.push_back(callee->second);
      }
    }
  }
  return kernel_of;
}

std::optional<UninitialisedValue> lint_function(const PtxFunction& function, const PtxModule& module) {
  const auto body = read_ptx_body(function.body);
  auto use = find_unset_use(body);
  if (!use) use = find_folded_sum(function, body);
  if (!use) return std::nullopt;
  return UninitialisedValue{.function = std::string(function.name),
                            .kernel = std::string(function.is_kernel ? function.name : ""),
                            .certainty = use->certainty,
                            .registers = use->registers,
                            .first_read = place_of(body.instructions[use->first_read], module),
                            .harm = place_of(body.instructions[use->harm], module),
                            .sink = use->sink};
}

PtxLint lint_module(const PtxModule& module) {
  PtxLint lint;
  for (const auto& function : module.functions) {
    auto fault = parse_guarded([&] { return lint_function(function, module); });
    if (!fault) {
      lint.skipped.push_back(
          format("{}: {}", demangled_name(std::string(function.name)), fault.error().message));
      continue;
    }
    ++(function.is_kernel ? lint.kernels : lint.device_functions);
    if (*fault) lint.faults.push_back(std::move(**fault));
  }
  if (std::ranges::any_of(lint.faults, &std::string::empty, &UninitialisedValue::kernel)) {
    auto kernel_of = calling_kernels(module);
    for (auto& fault : lint.faults) {
      if (fault.kernel.empty()) fault.kernel = kernel_of[fault.function];
    }
  }
  return lint;
}

}  // namespace

Result<PtxLint> lint_ptx(std::string_view text) {
  return parse_guarded([&] { return lint_module(read_ptx_module(text)); });
}

}  // namespace warpmend
