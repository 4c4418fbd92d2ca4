#pragma once

#include "binary/verdict/inspection.hpp"
#include "cli/next_step.hpp"

namespace warpmend {

NextStep step_after(const Inspection& inspection, const Questions& questions, const Strings& paths);

}  // namespace warpmend
