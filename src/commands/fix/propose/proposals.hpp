#pragma once

#include <vector>

#include "commands/fix/search/candidate.hpp"
#include "commands/fix/search/machine_view.hpp"
#include "project/adapter.hpp"

namespace warpmend {

/// All that a proposal may draw on.
struct FixSituation {
  const Failure& failure;
  const MachineView& machine;
  const Project& project;
  const Adapter& adapter;
  /// The build as the plan so far has made it.
  const Recipe& recipe;
  /// Null unless the sources were surveyed.
  std::shared_ptr<const PortedCode> port;

  Cause cause() const { return failure.first().finding.cause; }
  const Clues& clues() const { return failure.first().clues; }
  const Archs& gpus() const { return machine.target().gpus; }
};

using Candidates = std::vector<FixCandidate>;

/// Every way to mend the failure's first fault, cheapest first.
Candidates propose(const FixSituation& situation);

// Each adds the candidates of one kind, where the fault calls for them.
void propose_architectures(const FixSituation& situation, Candidates& candidates);
void propose_toolkits(const FixSituation& situation, Candidates& candidates);
/// Variables that the build files expect the user to point at the toolkit.
void propose_toolkit_variables(const FixSituation& situation, Candidates& candidates);
void propose_host_compilers(const FixSituation& situation, Candidates& candidates);
/// Another standard library or another Clang, where Clang compiles the CUDA.
void propose_for_clang(const FixSituation& situation, Candidates& candidates);
void propose_libraries(const FixSituation& situation, Candidates& candidates);
/// Edits of the sources, and the flags and names that old code needs.
void propose_ports(const FixSituation& situation, Candidates& candidates);
void propose_switches(const FixSituation& situation, Candidates& candidates);

/// Whether a compile failed for a reason that the rules may have missed, so that experiments are worth a try.
bool invites_guesses(const FixSituation& situation);

/// The build's targets with those below `floor`, those in `refused` and those that `toolkit` lacks taken out,
/// and with what the target GPUs then need put in. An error says which GPU cannot be served.
Result<TargetEdit> plan_targets(const FixSituation& situation, const Toolkit& toolkit, Arch floor,
                                const Archs& refused);
/// Adds to `candidate` machine code for those target GPUs that have only PTX so far.
void add_native_targets(const FixSituation& situation, FixCandidate& candidate);
/// "leaves out sm_60"; empty when no GPU is lost.
std::string lost_gpus(const TargetEdit& change);

/// A switch to `toolkit`, with the architectures and host compiler that it needs. Nothing when it has no host
/// compiler.
std::optional<FixCandidate> toolkit_candidate(const FixSituation& situation, const Toolkit& toolkit,
                                              Arch floor = {});
/// The installed compilers that `toolkit` accepts, the most suitable first.
std::vector<HostCompiler> accepted_hosts(const FixSituation& situation,
                                         const std::optional<Toolkit>& toolkit);
FixCandidate installation_candidate(Wanted wanted, const std::string& title);

}  // namespace warpmend
