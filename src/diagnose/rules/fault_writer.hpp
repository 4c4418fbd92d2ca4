#pragma once

#include <vector>

#include "diagnose/diagnosis.hpp"
#include "diagnose/rules/folding.hpp"

namespace warpmend {

/// A fault for each group, worded by its first claim's rule; then the other causes that would fit as well.
std::vector<Fault> write_faults(const std::vector<Group>& groups, const Scope& scope);

}  // namespace warpmend
