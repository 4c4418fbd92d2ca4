#include "numerics/spike_matching.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "numerics/tally.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

/// One cell's spikes, in order of time.
using Train = std::span<const Spike>;

/// Keeps every spike at first, and a thinner and thinner share once there are many.
class EvenSample {
 public:
  void add(const MatchedSpike& spike) {
    if (seen_++ % stride_ != 0) return;
    kept_.push_back(spike);
    if (kept_.size() < most) return;
    for (std::size_t i = 0; i < most / 2; ++i) kept_[i] = kept_[2 * i];
    kept_.resize(most / 2);
    stride_ *= 2;
  }
  const std::vector<MatchedSpike>& kept() const { return kept_; }

 private:
  static constexpr std::size_t most = 20'000;
  std::vector<MatchedSpike> kept_;
  std::uint64_t seen_ = 0;
  std::uint64_t stride_ = 1;
};

class SpikeMatcher {
 public:
  SpikeMatcher(double tolerance, double duration)
      : tolerance_(tolerance), furthest_shift_(std::max(10 * tolerance, duration / 20)) {}

  void match_cell(Train ours, Train theirs) {
    ++statistics_.cells;
    if (theirs.empty()) statistics_.silent_cells.push_back(ours.front().cell);
    if (ours.empty()) statistics_.woken_cells.push_back(theirs.front().cell);
    std::size_t i = 0;
    std::size_t j = 0;
    while (i < ours.size() && j < theirs.size()) {
      const auto fate = fate_of(ours, i, theirs, j);
      if (fate == SpikeFate::missing) {
        record(ours[i++], fate);
      } else if (fate == SpikeFate::extra) {
        record(theirs[j++], fate);
      } else {
        record(ours[i], fate, theirs[j++].time - ours[i].time);
        ++i;
      }
    }
    for (; i < ours.size(); ++i) record(ours[i], SpikeFate::missing);
    for (; j < theirs.size(); ++j) record(theirs[j], SpikeFate::extra);
  }

  SpikeStatistics finish() {
    for (const auto& sample : samples_) append(statistics_.raster, sample.kept());
    return std::move(statistics_);
  }

 private:
  static double gap(const Spike& a, const Spike& b) { return std::abs(a.time - b.time); }
  bool close(const Spike& a, const Spike& b) const {
    return within_limit(a.time, b.time, gap(a, b), tolerance_);
  }

  /// Whether the spike after `train[i]` is the better partner for `other[j]`, and has no other.
  bool yields(Train train, std::size_t i, Train other, std::size_t j) const {
    if (i + 1 == train.size() || gap(train[i + 1], other[j]) >= gap(train[i], other[j])) return false;
    return j + 1 == other.size() || !close(train[i + 1], other[j + 1]);
  }

  /// Whether `shift` is under half the way to the spike's neighbours, and leaves them their partners.
  static bool is_small(double shift, Train train, std::size_t i) {
    const bool before = i == 0 || 2 * shift < gap(train[i], train[i - 1]);
    return before && (i + 1 == train.size() || 2 * shift < gap(train[i], train[i + 1]));
  }

  SpikeFate fate_of(Train ours, std::size_t i, Train theirs, std::size_t j) const {
    const double shift = gap(ours[i], theirs[j]);
    if (shift == 0) return SpikeFate::same;
    if (close(ours[i], theirs[j])) {
      if (yields(ours, i, theirs, j)) return SpikeFate::missing;
      return yields(theirs, j, ours, i) ? SpikeFate::extra : SpikeFate::shifted;
    }
    if (shift <= furthest_shift_ && is_small(shift, ours, i) && is_small(shift, theirs, j))
      return SpikeFate::shifted_too_far;
    return ours[i].time < theirs[j].time ? SpikeFate::missing : SpikeFate::extra;
  }

  void record(const Spike& spike, SpikeFate fate, double shift = 0) {
    const MatchedSpike matched{spike.time, spike.cell, shift, fate};
    const auto kind = static_cast<std::size_t>(fate);
    ++statistics_.counts.at(kind);
    samples_.at(kind).add(matched);
    auto& earliest = statistics_.earliest.at(kind);
    if (!earliest || spike.time < earliest->time) earliest = matched;
    if (fate == SpikeFate::same) return;
    statistics_.drift_begins = std::min(statistics_.drift_begins.value_or(spike.time), spike.time);
    if (shift != 0)
      statistics_.shifts_begin = std::min(statistics_.shifts_begin.value_or(spike.time), spike.time);
    if (std::abs(shift) > std::abs(statistics_.largest_shift)) statistics_.largest_shift = shift;
  }

  double tolerance_;
  double furthest_shift_;
  SpikeStatistics statistics_;
  std::array<EvenSample, 5> samples_;
};

Train take_train(Train& spikes, std::int64_t cell) {
  const auto end = std::ranges::find_if(spikes, [&](const Spike& spike) { return spike.cell != cell; });
  const Train train(spikes.begin(), end);
  spikes = spikes.subspan(train.size());
  return train;
}

}  // namespace

SpikeStatistics match_spikes(std::vector<Spike> reference, std::vector<Spike> candidate,
                             double time_tolerance) {
  std::ranges::sort(reference);
  std::ranges::sort(candidate);
  SpikeMatcher matcher(time_tolerance,
                       reference.empty() ? 0 : std::ranges::max(reference, {}, &Spike::time).time);
  Train ours = reference;
  Train theirs = candidate;
  while (!ours.empty() || !theirs.empty()) {
    const auto cell = std::min(ours.empty() ? INT64_MAX : ours.front().cell,
                               theirs.empty() ? INT64_MAX : theirs.front().cell);
    matcher.match_cell(take_train(ours, cell), take_train(theirs, cell));
  }
  auto statistics = matcher.finish();
  statistics.in_reference = reference.size();
  statistics.in_candidate = candidate.size();
  statistics.time_tolerance = time_tolerance;
  return statistics;
}

}  // namespace warpmend
