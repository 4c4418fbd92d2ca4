#include "commands/bisect/next_step.hpp"

#include "util/format.hpp"
#include "util/shell_quote.hpp"

namespace warpmend {

NextStep step_after(const Bisection& bisection, const BisectArguments& ends, const std::string& shared) {
  if (bisection.outcome == BisectOutcome::could_not_tell)
    return {"See which toolchains there are to search among:", "toolchain list"};
  const auto& culprit = bisection.culprit;
  const auto toolchain = culprit.toolchain.empty() ? ends.toolchain : culprit.toolchain;
  const auto option = toolchain.empty() ? "" : " --toolchain " + shell_quote(toolchain);
  if (bisection.outcome != BisectOutcome::found) {
    return {"See how often the project fails, and why:",
            format("matrix{}{}{}", option, shared, contains(shared, " --runs ") ? "" : " --runs 50")};
  }
  if (bisection.symptom == Symptom::build_failed) return {"At the bad end, find a fix:", "fix -- BUILD"};
  if (culprit.toolchain.empty())
    return {"Look in the bad build for values that were never set:", "inspect --lint PROGRAM"};
  return {"See whether it is a known bug of that compiler:", format("validate{} --only bugs", option)};
}

}  // namespace warpmend
