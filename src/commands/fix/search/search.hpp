#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands/fix/search/trials.hpp"
#include "util/progress.hpp"

namespace warpmend {

struct SearchSettings {
  unsigned jobs = 1;
  /// What is left of the user's budget.
  Seconds budget{3600};
  /// How long the user's own build took to fail.
  Seconds first_build{};
  bool allow_install = false;
  /// Builds are small enough to run several at once.
  bool builds_may_overlap = false;
  /// Every alternative is built whole, however long that takes.
  bool thorough = false;
};

/// A candidate other than the winner, and what came of it.
struct Attempt {
  /// The failure that it was meant for.
  FailurePtr failure;
  FixCandidate candidate;
  Verdict status = Verdict::untested;
  std::string detail;
  std::string command;
  std::optional<Proof> proof;
};

struct SearchResult {
  /// The proved fix; or, with no `proof`, the steps that got the build furthest.
  Plan plan;
  std::optional<Proof> proof;
  /// Every failure on the way to the fix or to the dead end, with the step that mended it if one did.
  std::vector<std::pair<FailurePtr, std::optional<FixCandidate>>> path;
  std::vector<Attempt> attempts;
  bool out_of_time = false;
  /// The sandbox kept some plan from being built.
  bool was_hindered = false;
};

/// Looks for the cheapest plan that makes the build pass.
SearchResult search_for_fix(const FailurePtr& failure, Trials& trials, const SearchSettings& settings,
                            Progress& progress);

}  // namespace warpmend
