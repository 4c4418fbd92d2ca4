#include "commands/trace/repetition.hpp"

#include <algorithm>

namespace warpmend {
namespace {

/// A sum in another order often comes out the same several times running, so a short program gets more tries.
std::size_t most_further_runs(Seconds one_run) {
  constexpr Seconds affordable{30};
  return static_cast<std::size_t>(
      std::clamp(affordable / std::max(one_run, Seconds(1)), 4.0, double{most_added_runs}));
}

/// Of one part of the launch, what it wrote.
bool differ(const BufferCopies& one, const BufferCopies& other) {
  const auto digests_differ = [](const wire::Buffer& a, const wire::Buffer& b) {
    return a.digest != b.digest;
  };
  const auto count = std::min(buffers_of(one.step).size(), buffers_of(other.step).size());
  for (std::size_t i = 0; one.step.part == other.step.part && i < count; ++i) {
    if (digests_differ(one.step.buffers.at(i), other.step.buffers.at(i))) return true;
  }
  return false;
}

}  // namespace

Repetition repeat_runs(const TracedRun& first, std::size_t runs, const Rerun& rerun) {
  Repetition found;
  const auto further = most_further_runs(first.finished.took);
  bool measured = false;
  const auto to_measure = [&] {
    return found.divergence && found.divergence->kind == Divergence::Kind::output && !measured;
  };
  for (std::size_t made = 1; made < runs + (to_measure() ? further : 0); ++made) {
    auto run = rerun(to_measure() ? found.divergence->launch : wire::no_launch);
    if (!run) break;
    for (std::size_t i = 0; i < std::min(first.processes.size(), run->processes.size()); ++i) {
      const auto divergence = find_divergence(first.processes[i], run->processes[i]);
      if (!divergence || (found.divergence && *found.divergence <= *divergence)) continue;
      found = {i, divergence};
      measured = false;
    }
    if (!to_measure() || found.process >= run->processes.size()) continue;
    for (auto& copies : run->processes[found.process].copies) {
      const auto same_part = [&](const BufferCopies& kept) { return kept.step.part == copies.step.part; };
      const bool differs =
          std::ranges::any_of(found.copies, [&](const BufferCopies& kept) { return differ(kept, copies); });
      if (copies.step.launch != found.divergence->launch) continue;
      measured = measured || differs;
      if (differs || std::ranges::none_of(found.copies, same_part)) found.copies.push_back(std::move(copies));
    }
  }
  return found;
}

}  // namespace warpmend
