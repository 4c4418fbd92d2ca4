#include "diagnose/rules/rule_examples.hpp"

#include <algorithm>

#include "diagnose/rules/situation.hpp"
#include "util/format.hpp"

namespace warpmend {
namespace {

bool fact_holds(const Rule& fact, const std::string& example) {
  return std::ranges::any_of(fact.patterns, [&](const std::string& expression) {
    return !fact_values(fact, Pattern(expression), example).empty();
  });
}

Finding failure(const Rule& rule, const std::string& example, const std::string& problem) {
  Finding finding{
      .cause = rule.cause, .rule = rule.id, .summary = format("An example of {} {}.", rule.id, problem)};
  for (const auto line : lines_of(example)) finding.evidence.push_back({std::string(line)});
  return finding;
}

}  // namespace

std::vector<Finding> failed_examples(const Rule& rule, const Diagnoser& diagnoser) {
  const auto rules_found = [&](const std::string& example) -> Strings {
    if (rule.role == Role::fact) return fact_holds(rule, example) ? Strings{rule.id} : Strings{};
    Strings ids;
    for (const auto& fault : diagnoser.diagnose(example, {}).faults) ids.push_back(fault.finding.rule);
    return ids;
  };
  std::vector<Finding> failures;
  for (const auto& example : rule.matches) {
    const auto ids = rules_found(example);
    if (!ids.empty() && ids.front() == rule.id) continue;
    failures.push_back(
        failure(rule, example, ids.empty() ? "matches nothing" : "is taken by " + ids.front()));
  }
  for (const auto& example : rule.ignores) {
    const auto ids = rules_found(example);
    if (std::ranges::count(ids, rule.id) > 0)
      failures.push_back(failure(rule, example, "matches, but must not"));
  }
  return failures;
}

}  // namespace warpmend
