#pragma once

#include "cli/next_step.hpp"
#include "numerics/comparison.hpp"

namespace warpmend {

NextStep step_after(const Comparison& comparison);

}  // namespace warpmend
