#include "commands/compare/next_step.hpp"

#include <algorithm>

namespace warpmend {

NextStep step_after(const Comparison& comparison) {
  const auto found = std::ranges::find_if(comparison.findings, is_problem);
  if (comparison.agreement != Agreement::different || found == comparison.findings.end()) {
    return {"Check further toolchains in the same way:",
            "matrix --toolchain OLD --toolchain NEW --build CMD --test CMD --output FILE"};
  }
  if (auto step = step_for_run(found->cause); !step.arguments.empty()) return step;
  return {"Find the toolchain or commit that changed it:",
          "bisect --good OLD --bad NEW --build CMD --test CMD --output FILE"};
}

}  // namespace warpmend
