#pragma once

#include "cli/next_step.hpp"
#include "commands/fix/fix.hpp"

namespace warpmend {

NextStep step_after(const FixReport& report, const FixRequest& request);

}  // namespace warpmend
