#pragma once

#include <memory>
#include <string>
#include <vector>

#include "catalog/known_faults.hpp"
#include "commands/matrix/matrix.hpp"

namespace warpmend {

/// The toolchains asked for, each toolkit paired with each of `hosts`. Nothing stands for the build's own.
std::vector<std::optional<ToolchainSpec>> toolchain_axis(const ProjectSettings& settings);

/// A toolchain in the environment of one set of modules.
struct CellToolchain {
  std::string name = "default";
  std::shared_ptr<const ChosenToolchain> compilers;
  NotRun not_run;
  /// Has the choice of compilers, and the variables that select them.
  TrialPlan plan;
};

/// Finds toolchains in one environment, and knows which pairs do not work.
class ToolchainFinder {
 public:
  /// `catalog` and `faults` must outlive it.
  ToolchainFinder(Environment loaded, const Catalog& catalog, const KnownFaults& faults)
      : loaded_(std::move(loaded)), catalog_(&catalog), faults_(&faults) {}

  /// `usual` is the environment without modules.
  CellToolchain find(const std::optional<ToolchainSpec>& spec, const Environment& usual, bool force);

 private:
  std::optional<std::string> why_it_fails(const ChosenToolchain& toolchain) const;

  Environment loaded_;
  const Catalog* catalog_;
  const KnownFaults* faults_;
  std::optional<Toolchains> installed_;
};

}  // namespace warpmend
