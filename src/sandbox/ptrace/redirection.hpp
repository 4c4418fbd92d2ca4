#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sandbox/ptrace/file_layer.hpp"
#include "sandbox/ptrace/tracee.hpp"

namespace warpmend {

/// What is left to do when a redirected call returns.
struct RedirectedCall {
  struct Patch {
    std::uint64_t address;
    std::string bytes;
  };

  SystemCall original;
  /// Changes to its answer, if it succeeds.
  std::vector<Patch> patches;

  void finish(Tracee& tracee) const;
};

/// Points the call that `tracee` is about to make at the layer, or answers it. No call that would change a
/// real file goes through. Nothing when there is no need to see it return.
std::optional<RedirectedCall> redirect_call(Tracee& tracee, const FileLayer& layer);

}  // namespace warpmend
