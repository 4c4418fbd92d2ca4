#pragma once

#include <vector>

#include "diagnose/rules/folding.hpp"

namespace warpmend {

/// Sets the diagnosis's `outcome` and `ending`. To have recognised no error does not make a log fine.
void judge_ending(const std::vector<Group>& groups, const std::vector<Event>& last_lines,
                  const Recovery& recovery, const Scope& scope, Diagnosis& diagnosis);

}  // namespace warpmend
