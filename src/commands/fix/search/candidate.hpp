#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "catalog/cost.hpp"
#include "commands/fix/search/failure.hpp"
#include "port/porter.hpp"
#include "project/change.hpp"
#include "toolchain/toolchain_spec.hpp"

namespace warpmend {

struct Wanted {
  ToolchainSpec toolchain;
  Strings libraries;
};

/// One way in which a fault might be mended.
struct FixCandidate {
  /// "CUDA 12.4 (/opt/cuda-12.4)"
  std::string title;
  /// The first is the point of it; the others make that one possible.
  std::vector<Change> changes;
  int cost = 0;
  /// What it costs or spares the user, to follow "which": "changes the results".
  std::string consequence;
  /// Why it is no fix whether or not it would build. Such a candidate is shown, never tried.
  std::string ruled_out;
  /// What must be installed first. Such a candidate has no changes yet.
  std::optional<Wanted> wanted;
  /// A guess counts only if the failing compile then passes outright; it then shows that this was the cause.
  std::optional<Cause> would_show;
  /// What the fault was, if no rule knew and this mends it.
  std::optional<std::pair<Cause, std::string>> diagnosis;
  /// For a port: what it changes and what must be checked.
  std::shared_ptr<const PortedCode> port;
};

struct Step {
  FixCandidate candidate;
  /// The failure whose first fault it mends.
  FailurePtr failure;
  /// Which of the adapter's routes makes its first change.
  std::size_t route = 0;
};

using Plan = std::vector<Step>;

}  // namespace warpmend
