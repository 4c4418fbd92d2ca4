#pragma once

#include "cli/next_step.hpp"
#include "commands/bisect/bisect.hpp"

namespace warpmend {

NextStep step_after(const Bisection& bisection, const BisectArguments& ends, const std::string& shared);

}  // namespace warpmend
