#pragma once

#include <optional>
#include <string>

#include "commands/matrix/matrix.hpp"

namespace warpmend {

/// Flags, or a change to the sources, that the project may or may not have already.
struct Workaround {
  Strings flags;
  /// Reversed when the project has the change, so that applying it takes the workaround out.
  std::optional<PatchStep> patch;

  /// Text that starts with a dash is flags, a file is a patch, and anything else a commit, whose patch is
  /// written to `store`.
  static Result<Workaround> read(const std::string& text, const Path& folder, const Path& store,
                                 const Environment& environment);

  void put_in(TrialPlan& plan) const;
  void take_out(TrialPlan& plan) const;
};

/// How the patch fits the project: forwards or, if `may_be_applied`, backwards.
Result<PatchStep> fit_patch(const Path& file, const Path& folder, bool may_be_applied,
                            const Environment& environment);

/// What is known of the fault that a workaround is for.
struct FaultKnowledge {
  /// As the user states it.
  std::optional<double> rate;
  /// The runs without the workaround, in the cells that show the fault.
  RunCount seen;
  double confidence = 0.95;
};

/// For runs of two builds that both succeeded.
WorkaroundResult judge_need(RunCount with, RunCount without, const FaultKnowledge& fault);

}  // namespace warpmend
