#pragma once

#include <memory>
#include <vector>

#include "toolchain/chosen_toolchain.hpp"
#include "util/progress.hpp"

namespace warpmend {

/// The installed toolchains and, if that is allowed, those that can be installed.
class ToolchainSupply {
 public:
  /// The arguments must outlive it.
  ToolchainSupply(bool may_install, const Catalog& catalog, const Environment& environment,
                  Progress& progress)
      : may_install_(may_install), catalog_(&catalog), environment_(&environment), progress_(&progress) {}

  /// Installs it first if need be.
  Result<std::shared_ptr<const ChosenToolchain>> get(const ToolchainSpec& spec);

  /// Those between two, in order, each differing from the last in its toolkit or in its host compiler.
  std::vector<ToolchainSpec> between(const ChosenToolchain& good, const ChosenToolchain& bad);
  /// The CUDA releases between two that could be installed.
  Strings absent_between(const ChosenToolchain& good, const ChosenToolchain& bad) const;

 private:
  const Toolchains& installed();

  bool may_install_;
  const Catalog* catalog_;
  const Environment* environment_;
  Progress* progress_;
  std::optional<Toolchains> installed_;
};

}  // namespace warpmend
