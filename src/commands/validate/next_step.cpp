#include "commands/validate/next_step.hpp"

#include "util/format.hpp"
#include "util/shell_quote.hpp"

namespace warpmend {

NextStep step_after(const Validation& validation, const std::string& built_into) {
  if (!built_into.empty())
    return {"On a machine with the GPU, run what was built:",
            "validate --run-only " + shell_quote(built_into)};
  if (!validation.has_new_problem() && validation.is_incomplete()) return check_machine();
  std::string toolchains;
  for (const auto& toolchain : validation.toolchains) {
    // A merge of several GPUs' reports adds the GPU to the name.
    const auto option = " --toolchain " + shell_quote(toolchain.name.substr(0, toolchain.name.find(" on ")));
    if (!contains(toolchains + " ", option + " ")) toolchains += option;
  }
  return {"See how your own project fares:", format("matrix{} --build CMD --test CMD", toolchains)};
}

}  // namespace warpmend
