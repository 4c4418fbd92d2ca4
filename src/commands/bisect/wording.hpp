#pragma once

#include "commands/bisect/bisect.hpp"

namespace warpmend {

/// The culprit first, as a finding with the verified workaround. `cause` is what the rule engine or the
/// comparison made of the failure.
std::vector<Finding> findings_of(const Bisection& report, Finding cause);

}  // namespace warpmend
