#pragma once

#include "cli/next_step.hpp"
#include "diagnose/diagnosis.hpp"

namespace warpmend {

NextStep step_after(const Diagnosis& diagnosis);

}  // namespace warpmend
