#pragma once

#include "cli/next_step.hpp"
#include "commands/doctor/checkup.hpp"

namespace warpmend {

NextStep step_after(const Checkup& checkup);

}  // namespace warpmend
