#pragma once

#include "cli/next_step.hpp"
#include "commands/validate/validation.hpp"

namespace warpmend {

NextStep step_after(const Validation& validation, const std::string& built_into);

}  // namespace warpmend
