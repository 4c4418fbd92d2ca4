#pragma once

#include <cmath>
#include <functional>
#include <vector>

#include "numerics/comparison.hpp"
#include "numerics/sum_of_squares.hpp"

namespace warpmend {

/// What repeated runs of the reference showed for one part.
struct NoiseLevel {
  std::vector<ErrorSize> by_column;
  double time_shift = 0;
  std::uint64_t unmatched_spikes = 0;

  /// A new run may stray this many times further than the few that were seen.
  static constexpr int margin = 4;
  /// Wider, since the largest relative error rests on the one value nearest to zero.
  static constexpr int relative_margin = 32;

  void include(const ComparedPart& run);
};

/// Whether `gap`, the distance of two values, is at most `limit`. Short decimals are taken as they were
/// written: 1.1 is within 0.1 of 1.0, although their doubles are not.
bool within_limit(double a, double b, double gap, double limit);

/// Judges pairs of numbers one by one, in constant memory.
class Tally {
 public:
  /// Both references must outlive it.
  Tally(const Tolerance& tolerance, const NoiseLevel& noise, ElementType precision);

  void add(Number reference, Number candidate, std::uint64_t line = 0, std::uint32_t column = 0) {
    const ValuePlace place{statistics_.count++, line, column};
    if (std::isfinite(reference.value)) reference_squares_.add(reference.value);
    if (reference.value != candidate.value || reference.residue != candidate.residue) {
      add_unequal(reference, candidate, place);
    }
  }

  /// For values of mixed types: that of those which follow.
  void set_precision(ElementType precision) { statistics_.precision = precision; }

  /// `describe` puts a place into words.
  NumberStatistics finish(const std::function<std::string(const ValuePlace&)>& describe);

 private:
  void add_unequal(Number reference, Number candidate, const ValuePlace& place);
  void record(const Difference& difference, ErrorSize size, bool fails, double badness);
  double limit_for(double reference, std::size_t column) const;
  NumberStatistics::Stretch& stretch_at(std::uint64_t index);

  const Tolerance& tolerance_;
  const NoiseLevel& noise_;
  bool judges_each_;
  NumberStatistics statistics_;
  int stretch_bits_ = 0;
  double worst_badness_ = -1;
  SumOfSquares reference_squares_;
  SumOfSquares error_squares_;
};

}  // namespace warpmend
