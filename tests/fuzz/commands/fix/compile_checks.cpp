#include "commands/fix/proof/compile_comparison.hpp"
#include "commands/fix/proof/vanished_code.hpp"
#include "support/fuzz.hpp"

namespace warpmend {

FUZZ_TARGET(compile_checks) {
  require(!has_code_at(input, "k.cu", 3) || contains(input, "k.cu"));

  std::vector<CompileCall> calls;
  for (const auto line : lines_of(input))
    calls.push_back({.line = CompilerLine(split(line), CompilerKind::nvcc), .folder = "/absent"});
  if (calls.empty()) return;
  const Plan plan{{.candidate = {.changes = {AddCudaFlags{calls.front().line.words()}, TargetEdit{}}}}};
  require(compare_compiles({&calls.back()}, {&calls.back()}, plan).unstated.empty());
  compare_compiles({&calls.front()}, {&calls.back()}, plan);
}

}  // namespace warpmend
