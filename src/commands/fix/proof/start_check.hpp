#pragma once

#include <optional>

#include "commands/fix/search/machine_view.hpp"
#include "commands/fix/search/trials.hpp"

namespace warpmend {

/// A result that the loader would refuse.
struct StartFailure {
  Fault fault;
  CompileCall link;
  /// What would mend it; without folders when the libraries are nowhere that the link knew of.
  SetRunPath run_path;
};

/// Resolves the libraries of each program that `build` linked, as the loader would in the user's own
/// environment, which lacks what the line sets. With `with_libraries`, those of shared libraries too, as far
/// as the link found them outside the project: the rest may come with the program that loads them. Notes in
/// `proof` what a program needs from the project itself.
std::optional<StartFailure> check_start(const CapturedBuild& build, const Workspace* workspace,
                                        bool with_libraries, const Project& project,
                                        const MachineView& machine, Proof& proof);

}  // namespace warpmend
