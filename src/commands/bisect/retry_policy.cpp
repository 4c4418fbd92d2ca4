#include "commands/bisect/retry_policy.hpp"

#include <algorithm>

namespace warpmend {
namespace {

constexpr int failures_for_a_rate = 8;
constexpr int most_runs_for_a_rate = 200;
constexpr int most_passes = 1000;
// The risk of a wrong answer is shared among about this many verdicts.
constexpr double verdicts_in_a_search = 10;

}  // namespace

void RetryPolicy::run_once(const Probe& probe) {
  const auto reply = probe.run();
  if (reply == Reply::untestable) {
    untestable_.insert(probe.key);
    return;
  }
  counts_[probe.key] += {1, reply == Reply::fails ? 1 : 0};
}

void RetryPolicy::measure_rate(const Probe& probe) {
  const auto& count = counts_[probe.key];
  if (intermittent_ || count.failures == 0 || count.failures == count.runs) return;
  while (count.failures < failures_for_a_rate && count.runs < most_runs_for_a_rate &&
         !untestable_.contains(probe.key))
    run_once(probe);
  intermittent_ = count;
  const double risk = (1 - wanted_confidence_) / verdicts_in_a_search;
  while (passes_needed_ < most_passes && chance_of_hiding(count, passes_needed_) > risk) ++passes_needed_;
}

Reply RetryPolicy::insist(const Probe& probe, int passes) {
  const auto& count = counts_[probe.key];
  while (count.failures == 0 && count.runs < std::max(passes, passes_needed_) &&
         !untestable_.contains(probe.key))
    run_once(probe);
  measure_rate(probe);
  if (count.failures > 0) return Reply::fails;
  return untestable_.contains(probe.key) ? Reply::untestable : Reply::passes;
}

void RetryPolicy::check_steady(const Probe& probe, int runs) {
  while (!intermittent_ && counts_[probe.key].runs < runs && !untestable_.contains(probe.key)) {
    run_once(probe);
    measure_rate(probe);
  }
}

double RetryPolicy::confidence() const {
  double risk = 0;
  for (const auto& key : relied_on_) risk += chance_of_hiding(*intermittent_, counts_.at(key).runs);
  return std::max(0.0, 1 - risk);
}

}  // namespace warpmend
