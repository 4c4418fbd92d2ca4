#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "capture/compile_call.hpp"
#include "compiler/device_targets.hpp"
#include "diagnose/diagnosis.hpp"
#include "project/change.hpp"
#include "toolchain/host_compiler.hpp"
#include "trial/workspace.hpp"

namespace warpmend {

struct FailedCall {
  CompileCall call;
  std::vector<Fault> faults;
};

/// A failed build or replay, understood.
struct Failure {
  /// Never empty. The first is the one to mend next.
  std::vector<Fault> faults;
  /// The compiles that failed, those with the first fault first. None for a failure to configure or to start.
  std::vector<FailedCall> calls;
  /// The call that `toolkit`, `host` and `targets` describe: the first of `calls`, or else the CUDA
  /// compiler's last.
  std::optional<CompileCall> subject;
  std::optional<Toolkit> toolkit;
  std::optional<HostCompiler> host;
  DeviceTargets targets;
  /// What CMake searched for in vain.
  Strings unset_variables;
  /// For a result that cannot be loaded.
  SetRunPath run_path;
  /// Where it happened; null for the user's own folder. Held, because replays run there.
  std::shared_ptr<const Workspace> workspace;
  /// The ports that were probed on the way here, and that `workspace` lacks.
  EditedFiles probed_edits;
  /// What the whole build printed, or the build that the replays come from.
  std::string log;
  /// It is from a build that went on past failures, so `calls` stand for all that would fail.
  bool covers_the_build = false;
  /// The calls of that build that succeeded. C may compile a call of a removed function, and fail to link it.
  std::shared_ptr<const std::vector<CompileCall>> passed_calls = std::make_shared<std::vector<CompileCall>>();

  /// It failed in a compiler that compiles CUDA without a host compiler, such as Clang.
  bool is_without_nvcc() const {
    return subject && subject->reads_cuda() && !subject->driver().wraps_host_compiler();
  }
  const Fault& first() const { return faults.front(); }
  std::size_t error_count() const;
  /// Whether any part of `fault` is still among these faults.
  bool still_has(const Fault& fault) const;
};

using FailurePtr = std::shared_ptr<const Failure>;

/// What a fault is about, in a form that stays the same from one attempt to the next.
Strings subjects_of(const Fault& fault);

}  // namespace warpmend
