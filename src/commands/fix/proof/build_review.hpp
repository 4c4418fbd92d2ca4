#pragma once

#include <optional>
#include <vector>

#include "capture/captured_build.hpp"
#include "commands/fix/search/failure_reader.hpp"
#include "commands/fix/search/trials.hpp"

namespace warpmend {

/// Judges a build that exited with status 0. That alone proves little: it may have skipped the CUDA code,
/// used another compiler than intended, or made what the user's GPU cannot run or the loader cannot start.
class BuildReview {
 public:
  /// `first_calls` are those of the user's own build.
  BuildReview(const MachineView& machine, const FailureReader& reader, const Project& project,
              const std::vector<CompileCall>& first_calls)
      : machine_(machine), reader_(reader), project_(project), first_calls_(first_calls) {}

  /// For the user's own build, `plan` is empty and `workspace` is null.
  TrialOutcome judge(const CapturedBuild& build, const Plan& plan, const Workspace* workspace) const;

 private:
  FailurePtr skipped_cuda(const CapturedBuild& build) const;
  std::string deleted_work(const CapturedBuild& build, const Plan& plan, const Proof& proof) const;
  Paths built_files(const CapturedBuild& build, const Workspace* workspace, bool compiled_cuda) const;

  const MachineView& machine_;
  const FailureReader& reader_;
  const Project& project_;
  const std::vector<CompileCall>& first_calls_;
};

/// The successful compile of a source of that name, if there is one.
const CompileCall* compile_of(const std::vector<CompileCall>& calls, const Path& file_name);

}  // namespace warpmend
