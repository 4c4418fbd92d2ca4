#include "commands/matrix/next_step.hpp"

#include <algorithm>

#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/shell_quote.hpp"

namespace warpmend {
namespace {

/// The ends for `bisect`, where two cells differ in nothing but what it can search.
std::string ends_between(const MatrixCell& good, const MatrixCell& bad) {
  const auto only_flags = [](const MatrixCell& cell) {
    return std::ranges::all_of(cell.setup,
                               [](const AxisValue& each) { return each.axis == "flags" && !each.is_option; });
  };
  if (!only_flags(good) || !only_flags(bad)) return "";
  Strings words;
  if (good.toolchain != bad.toolchain) {
    words = {"--good", good.toolchain, "--bad", bad.toolchain};
  } else if (good.compilers) {
    words = {"--toolchain", good.toolchain};
  }
  if (!good.setup.empty() && !bad.setup.empty())
    append(words, {"--good-flags", good.setup.front().value, "--bad-flags", bad.setup.front().value});
  return shell_join(words);
}

}  // namespace

NextStep step_after(const Matrix& matrix, const std::string& shared, bool lists_setups) {
  for (const auto& bad : matrix.cells) {
    if (bad.status == CellStatus::pass || bad.status == CellStatus::skipped) continue;
    for (const auto& good : matrix.cells) {
      const auto ends = good.status == CellStatus::pass ? ends_between(good, bad) : "";
      if (!ends.empty()) return {"Narrow a failure to its files:", format("bisect {}{}", ends, shared)};
    }
    if (bad.status == CellStatus::test_failed)
      return trace_program_step("In a build of " + bad.title() + ", find where the test goes wrong:");
    return {"Find what makes it build:", "fix -- sh -c " + shell_quote(matrix.commands.build)};
  }
  for (const auto& cell : matrix.cells) {
    if (cell.not_run.kind == CellSkip::not_installed)
      return {"Get the toolchain that is absent:", "toolchain install " + shell_quote(cell.toolchain)};
  }
  if (matrix.is_incomplete()) return check_machine();
  if (lists_setups)
    return {"Before a release, check that a build has code for your users' GPUs:",
            "inspect --require LIST FILE"};
  return {"List the setups that work, with the same options and without building again:",
          "matrix OPTIONS --markdown setups.md"};
}

}  // namespace warpmend
