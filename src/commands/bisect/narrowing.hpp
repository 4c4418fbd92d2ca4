#pragma once

#include <cstddef>
#include <vector>

#include "commands/bisect/retry_policy.hpp"

namespace warpmend {

/// They are neighbours, unless all between them were untestable.
struct Boundary {
  std::size_t last_good = 0;
  std::size_t first_bad = 0;
};

/// Narrows `ends` by halving. It stops after `most_skips` untestable places.
Boundary find_boundary(Boundary ends, const std::function<Reply(std::size_t)>& ask, std::size_t most_skips);

/// Which of `count` places to try after so many untestable ones in a row, which tend to lie together.
std::size_t place_after_skips(std::size_t best, std::size_t skips, std::size_t count);

/// Ascending numbers of files or flags.
using Subset = std::vector<std::size_t>;

enum class CulpritsEnd : std::uint8_t {
  all_found,
  /// It fails with none of the things, so the fault lies elsewhere.
  elsewhere,
  /// Mixtures that the search needs cannot be built or tested.
  untestable,
  too_many,
};

struct Culprits {
  /// Each fails on its own, and passes without any one of its members.
  std::vector<Subset> groups;
  /// With `all_found`: the least whose removal from the whole was seen to pass.
  Subset to_undo;
  CulpritsEnd end = CulpritsEnd::all_found;

  Subset all() const;
};

/// The numbers below `count` that are not in `subset`.
Subset complement(const Subset& subset, std::size_t count);

/// Finds every cause among `count` things, all of which together fail. `probe_with` gives the configuration
/// in which only a subset is as on the bad side. One culprit costs ceil(log2 count) + 2 questions.
Culprits find_culprits(std::size_t count, const std::function<Probe(const Subset&)>& probe_with,
                       RetryPolicy& retries);

}  // namespace warpmend
