#pragma once

#include <vector>

#include "diagnose/diagnoser.hpp"
#include "diagnose/rules/rule.hpp"

namespace warpmend {

/// Runs a rule's examples through the whole engine, and gives a finding for each that comes out wrong: each
/// of `matches` must have this rule as its first finding, and none of `ignores` may have it as any.
std::vector<Finding> failed_examples(const Rule& rule, const Diagnoser& diagnoser);

}  // namespace warpmend
