#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "trial/chance.hpp"

namespace warpmend {

enum class Reply : std::uint8_t { passes, fails, untestable };

/// One configuration, and the way to run its test once.
struct Probe {
  std::string key;
  std::function<Reply()> run;
};

/// Decides how often a configuration is run, and remembers. One failure proves the fault. One pass is
/// believed until some configuration has both passed and failed; from then on it takes as many as the fault's
/// rate asks for.
class RetryPolicy {
 public:
  RetryPolicy(int least_runs, double confidence)
      : passes_needed_(least_runs), wanted_confidence_(confidence) {}

  Reply ask(const Probe& probe) { return insist(probe, 0); }
  /// The same, but believes no fewer passes than these.
  Reply insist(const Probe& probe, int passes);
  /// Brings a configuration to this many runs, to see whether it always does the same.
  void check_steady(const Probe& probe, int runs);
  /// Notes that the answer is wrong if this configuration passed only by chance.
  void rely_on(const Probe& probe) { relied_on_.insert(probe.key); }
  void forget_reliance() { relied_on_.clear(); }

  int passes_needed() const { return passes_needed_; }
  /// The runs from which the rate of an intermittent fault is known.
  const std::optional<RunCount>& intermittent() const { return intermittent_; }
  /// That no pass that the answer relies on was chance. Only for an intermittent fault.
  double confidence() const;

 private:
  void run_once(const Probe& probe);
  void measure_rate(const Probe& probe);

  int passes_needed_;
  double wanted_confidence_;
  std::optional<RunCount> intermittent_;
  std::map<std::string, RunCount> counts_;
  std::set<std::string> untestable_;
  std::set<std::string> relied_on_;
};

}  // namespace warpmend
