#include "commands/toolchain/next_step.hpp"

namespace warpmend {

NextStep step_after(const Toolchains& toolchains) {
  if (toolchains.toolkits.empty()) return {};
  return {"Test a toolkit for known bugs, and on whole workloads:",
          "validate --toolchain cuda@" + toolchains.toolkits.front().version.release().text()};
}

}  // namespace warpmend
