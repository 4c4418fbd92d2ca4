#pragma once

#include <functional>

#include "commands/trace/run_difference.hpp"
#include "commands/trace/traced_run.hpp"

namespace warpmend {

struct Repetition {
  /// The process, by its place in the first run.
  std::size_t process = 0;
  std::optional<Divergence> divergence;
  std::vector<BufferCopies> copies;
};

/// Runs the program again, copying out the buffers of the launch given. Nothing when it could not, or was
/// stopped.
using Rerun = std::function<std::optional<TracedRun>(std::uint64_t copy_after)>;

/// The most runs that repeat_runs adds.
inline constexpr std::size_t most_added_runs = 20;

/// Makes `runs` in all, and a few more if those do not show how large the difference is.
Repetition repeat_runs(const TracedRun& first, std::size_t runs, const Rerun& rerun);

}  // namespace warpmend
