#pragma once

#include <optional>

#include "commands/matrix/cell_store.hpp"

namespace warpmend {

/// The options of sbatch for builds or for tests, and where the user wrote them.
struct SlurmPhase {
  Strings options;
  std::string origin;
};

struct SlurmOptions {
  SlurmPhase build;
  SlurmPhase test;
  /// How many tasks of an array may run at once; 0 for no limit.
  int jobs = 0;

  /// Nothing when the settings do not ask for Slurm.
  static std::optional<SlurmOptions> from(const ProjectSettings& settings);
};

/// Submits an array of builds and an array of tests, and waits. Tasks that a killed run left are taken over
/// if they are still wanted. On an interrupt or an error, all are cancelled.
Result<> run_on_slurm(const JobList& jobs, const CellStore& store, const SlurmOptions& options,
                      const Environment& environment, Progress& progress);

/// One task of such an array, on its node. `phase` is "build" or "test". Gives the status to exit with.
Result<int> run_slurm_task(const Path& task_list, std::string_view phase, const Environment& environment);

}  // namespace warpmend
