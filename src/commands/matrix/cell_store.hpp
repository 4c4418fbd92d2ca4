#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands/matrix/matrix.hpp"
#include "os/descriptor.hpp"

namespace warpmend {

using JobList = std::vector<MatrixJob*>;

/// One job's folder in the store. Its result is written last and in one step, so a job is finished or is not.
class JobFolder {
 public:
  explicit JobFolder(Path path) : path_(std::move(path)) {}

  const Path& path() const { return path_; }
  Path build_log() const { return path_ / "build.log"; }
  /// Of the first run that failed, or else the last.
  Path test_log() const { return path_ / "test.log"; }
  Path outputs(int run) const { return path_ / "outputs" / std::to_string(run); }
  Path result_file() const { return path_ / "result.json"; }

  Result<TrialRecord> build(ProjectTrial& trial) const;
  /// Adds `runs` runs of the test to the record of a build that succeeded.
  Result<TrialRecord> test(ProjectTrial& trial, TrialRecord record, int runs, const std::string& gpus) const;
  Result<> finish(const ProjectTrial& trial, const TrialRecord& record) const;
  /// Whether all that a finished job read outside the project is as it was. The first call notes how that is,
  /// so that it is always the same machine's files that are compared.
  bool has_same_inputs() const;

 private:
  Path path_;
};

/// The finished jobs of one project. One run has it at a time.
class CellStore {
 public:
  /// Waits for another run to end, and drops what has not been used for 30 days.
  static Result<CellStore> open(const ProjectSettings& settings, const Environment& environment,
                                Progress& progress);

  const Path& folder() const { return folder_; }
  JobFolder job(const std::string& key) const { return JobFolder(folder_ / key); }
  /// Nothing for a job that is unfinished, or whose record is damaged.
  std::optional<TrialRecord> result(const std::string& key) const;
  /// Whether that result would be the same if the job ran again now.
  bool is_current(const std::string& key) const;
  void forget(const std::string& key) const { remove_tree(folder_ / key); }

 private:
  CellStore(Path folder, Descriptor lock) : folder_(std::move(folder)), lock_(std::move(lock)) {}

  Path folder_;
  Descriptor lock_;
};

}  // namespace warpmend
