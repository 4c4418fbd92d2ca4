#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "commands/bisect/bisect.hpp"
#include "commands/bisect/retry_policy.hpp"

namespace warpmend {

/// One way to compile.
struct BisectSide {
  /// Null for the compilers that the build finds by itself.
  std::shared_ptr<const ChosenToolchain> toolchain;
  Strings flags;
  std::string commit;
  /// As in CompilerChoice.
  Path ptxas;
  Path evidence;

  CompilerChoice choice() const;
  /// "cuda@12.4 -O3"
  std::string title() const;
};

/// `usual` configures, links and compiles all sources but `other_files`.
struct Mixture {
  BisectSide usual;
  BisectSide other;
  Paths other_files;
};

/// What became of a configuration: its first failure, or else its last pass.
struct Observation {
  Symptom symptom = Symptom::none;
  /// "the test exited with status 1"
  std::string problem;
  std::string log;
  std::optional<Finding> difference;
};

/// Builds and tests configurations, one at a time and always at the same path, so that their objects can be
/// mixed.
class TestBench {
 public:
  /// The arguments must outlive it.
  TestBench(const WorkspaceFactory& workspaces, const BisectRequest& request, Path scratch,
            Progress& progress);

  /// The first configuration to run gives the outputs that the others are compared with.
  Probe probe(const Mixture& mixture, std::string title);
  Probe probe(const BisectSide& side) { return probe({side}, side.title()); }
  /// Only builds it.
  void build(const Mixture& mixture);
  /// From now on a failure of another kind makes a configuration untestable, or good.
  void look_for(Symptom symptom) { sought_ = symptom; }
  /// For the time left.
  void expect(std::size_t configurations) { expected_ = observations_.size() + configurations; }

  const Observation& observation(const Probe& probe) { return observations_[probe.key]; }
  /// Those of the first configuration.
  Paths sources() const { return {sources_.begin(), sources_.end()}; }
  /// As seen from the project's folder.
  std::string name_of(const Path& source) const;
  /// As the last build had it, since it may be generated.
  std::string text_of(const Path& source) const;
  SandboxKind sandbox_kind() const { return workspaces_->kind(); }
  std::size_t builds() const { return observations_.size(); }
  std::size_t test_runs() const { return test_runs_; }
  /// After an error, every configuration is untestable.
  const std::optional<Error>& error() const { return error_; }

 private:
  TrialPlan plan_for(const Mixture& mixture) const;
  Result<Observation> observe(const TrialPlan& plan, const std::string& key);
  Reply run(const TrialPlan& plan, const std::string& key, const std::string& title);
  Path place() const { return scratch_ / "work"; }

  const WorkspaceFactory* workspaces_;
  const Project* project_;
  const BisectRequest* request_;
  Path scratch_;
  Progress* progress_;
  Symptom sought_ = Symptom::none;
  /// The last configuration to be built, and its key.
  std::optional<ProjectTrial> trial_;
  std::string built_;
  std::set<Path> sources_;
  std::map<std::string, Observation> observations_;
  std::size_t test_runs_ = 0;
  std::size_t expected_ = 0;
  Stopwatch running_;
  std::optional<Error> error_;
};

}  // namespace warpmend
