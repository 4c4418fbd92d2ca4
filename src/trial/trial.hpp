#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "trial/compiler_override.hpp"
#include "trial/test_cases.hpp"
#include "trial/workspace.hpp"
#include "util/progress.hpp"

namespace warpmend {

inline constexpr int most_test_runs = 10'000;

struct PatchStep {
  Path file;
  /// Where it is applied, by the project's own path.
  Path folder;
  int strip = 1;
  bool reversed = false;
};

/// How a project is built and tested.
struct ProjectCommands {
  Path folder;
  std::string build;
  std::string test;
  /// Wildcards for the files that the test writes. "-" is what it prints.
  Strings outputs;
  /// Wildcards for its JUnit files.
  Strings results;
  double time_limit = 3600;
};

/// One way to build and test a project. It says all that a process on another machine needs.
struct TrialPlan {
  ProjectCommands commands;
  CompilerOverride overrides;
  /// Names and values, to be set in this order.
  std::vector<std::pair<std::string, std::string>> variables;
  Strings unset_variables;
  /// Checked out in `repository`; empty for the files as they are.
  std::string commit;
  Path repository;
  std::vector<PatchStep> patches;
  int runs = 1;
  /// Lists what the commands read, for a result that is to be stored.
  bool logs_reads = false;
  /// For a Slurm task: what was chosen where it was submitted.
  SandboxKind sandbox = SandboxKind::ptrace;

  /// Records how `wanted` differs from `usual`.
  void set_environment(const Environment& usual, const Environment& wanted);
};

struct TrialStep {
  /// "exited with status 2"; empty when it passed.
  std::string problem;
  int exit_status = 0;
  std::string log;
  double seconds = 0;
  /// The sources that were compiled.
  Paths sources;
  std::vector<CaseResult> cases;
  /// It may have failed for want of memory, disk, network or a free GPU.
  bool may_be_transient = false;

  bool passed() const { return problem.empty(); }
};

/// What is stored of a finished trial.
struct TrialRecord {
  std::string build_problem;
  /// Of the first run that failed.
  std::string test_problem;
  int runs = 0;
  int failed_runs = 0;
  std::size_t compiles = 0;
  double seconds = 0;
  std::vector<CaseResult> cases;
  bool may_be_transient = false;
  SandboxKind sandbox = SandboxKind::none;
};

/// Lists the project's files, without those in `left_out`.
Project survey_project(const ProjectCommands& commands, const Environment& environment, const Path& left_out);

/// A plan carried out in a workspace at `place`. An error means that warpmend itself could not go on, or was
/// interrupted. `workspaces` and `progress` must outlive it.
class ProjectTrial {
 public:
  ProjectTrial(const WorkspaceFactory& workspaces, TrialPlan plan, Path place, Progress& progress)
      : workspaces_(&workspaces), plan_(std::move(plan)), place_(std::move(place)), progress_(&progress) {}

  /// In a fresh checkout.
  Result<TrialStep> build();
  /// Takes up what another process has built.
  Result<> reopen();
  /// In what was built. A run that passes leaves its outputs in `outputs`.
  Result<TrialStep> test(const Path& outputs, const std::string& gpus = "");
  /// Whether the sandbox caused the last error, and another would not.
  bool is_worth_repeating() const;

  const Sandbox& sandbox() const { return workspace_->sandbox(); }
  /// What the commands read outside the project, as `logged_reads` gives it.
  Result<Strings> outside_reads() const;

 private:
  Result<CapturedBuild> execute(const std::string& line, const std::string& gpus,
                                const std::function<void(std::string_view)>& also_output) const;
  Result<TrialStep> step_of(const CapturedBuild& ran, const std::string& obstacle);
  Result<TrialStep> apply_patches() const;
  Paths files_named(const std::string& wildcard) const;
  void read_cases(TrialStep& step) const;
  Result<> keep_outputs(TrialStep& step, const Path& outputs) const;

  const WorkspaceFactory* workspaces_;
  TrialPlan plan_;
  Path place_;
  Progress* progress_;
  std::optional<Workspace> workspace_;
  bool was_hindered_ = false;
};

/// The arguments of `patch` for a step.
Strings patch_arguments(const PatchStep& step);

}  // namespace warpmend
