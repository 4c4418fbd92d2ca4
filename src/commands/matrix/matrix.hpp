#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "trial/chance.hpp"
#include "trial/settings.hpp"

namespace warpmend {

enum class CellStatus : std::uint8_t { pass, build_failed, test_failed, skipped };

/// Why a cell has no result. From `lost` on, Slurm ended its job.
enum class CellSkip : std::uint8_t {
  none,
  known_bad,
  not_installed,
  blocked,
  lost,
  timed_out,
  pre_empted,
  cancelled,
  out_of_memory
};

struct NotRun {
  CellSkip kind = CellSkip::none;
  std::string reason;

  explicit operator bool() const { return kind != CellSkip::none; }
};

enum class WorkaroundNeed : std::uint8_t { needed, no_longer_needed, too_few_runs, does_not_help, not_run };

std::string_view id_of(CellStatus status);
std::string_view id_of(CellSkip skip);
std::string_view id_of(WorkaroundNeed need);

struct WorkaroundResult {
  WorkaroundNeed need = WorkaroundNeed::not_run;
  RunCount with;
  RunCount without;
  std::string detail;
};

/// A cell's place on one axis other than the toolchain's.
struct AxisValue {
  /// arch, flags, modules, patch, or the name of one of the project's options.
  std::string axis;
  std::string value;
  bool is_option = false;
};

struct MatrixCell {
  std::string toolchain;
  /// Null for the compilers that the build finds by itself.
  std::shared_ptr<const ChosenToolchain> compilers;
  std::vector<AxisValue> setup;
  /// Its job, then one without each workaround.
  std::vector<std::size_t> jobs;
  NotRun not_run;

  CellStatus status = CellStatus::skipped;
  std::string reason;
  std::optional<Finding> cause;
  TrialRecord record;
  /// Against the reference cell's.
  std::optional<Agreement> outputs;
  Paths logs;
  std::vector<WorkaroundResult> workarounds;

  /// "sm_90, -O3, PRECISION=fp32"
  std::string setup_in_words() const;
  /// The same, after the toolchain.
  std::string title() const;
};

/// One build with its test runs.
struct MatrixJob {
  TrialPlan plan;
  /// Changes with everything that the result depends on.
  std::string key;
  std::string title;
  NotRun not_run;
};

struct Matrix {
  ProjectCommands commands;
  std::vector<MatrixCell> cells;
  std::vector<MatrixJob> jobs;
  /// As the user named them.
  Strings workarounds;
  /// The cell whose outputs the others are compared with.
  std::optional<std::size_t> reference;
  std::size_t reused_jobs = 0;
  std::vector<Finding> findings;

  /// The weakest that any cell ran in; nothing when none ran.
  std::optional<SandboxKind> sandbox() const;
  bool has_failure() const;
  /// A cell that could have worked was not run, or none was.
  bool is_incomplete() const;
};

/// Builds and tests every cell that the store has no result for; with `fresh`, all.
Result<Matrix> run_matrix(const ProjectSettings& settings, bool fresh, std::optional<SandboxKind> sandbox,
                          const Environment& environment, Progress& progress);

}  // namespace warpmend
