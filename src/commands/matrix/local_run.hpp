#pragma once

#include "commands/matrix/cell_store.hpp"

namespace warpmend {

struct LocalLimits {
  int jobs = 1;
  int tests_per_gpu = 1;
  int gpus_per_test = 1;

  static LocalLimits from(const ProjectSettings& settings);
};

/// Builds run side by side, and each test has its GPUs to itself. A job that cannot be run gets the reason.
Result<> run_locally(const JobList& jobs, const CellStore& store, const LocalLimits& limits,
                     const WorkspaceFactory& workspaces, Progress& progress);

}  // namespace warpmend
