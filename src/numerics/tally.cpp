#include "numerics/tally.hpp"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <utility>

#include "util/format.hpp"

namespace warpmend {
namespace {

constexpr std::size_t most_stretches = 400;
/// Later columns share the last one's noise level.
constexpr std::size_t most_columns = 1024;

void widen(ErrorSize& size, ErrorSize other) {
  size = {std::max(size.absolute, other.absolute), std::max(size.relative, other.relative)};
}

bool is_short_decimal(double value) {
  return std::strtod(format("{:.15g}", value).c_str(), nullptr) == value;
}

std::size_t histogram_bin(double relative) {
  static constexpr std::array<double, 16> starts{1e-15, 1e-14, 1e-13, 1e-12, 1e-11, 1e-10, 1e-9, 1e-8,
                                                 1e-7,  1e-6,  1e-5,  1e-4,  1e-3,  1e-2,  1e-1, 1};
  // The binary exponent gives the bin or the one below it, without a logarithm.
  const int exponent = static_cast<int>(std::bit_cast<std::uint64_t>(relative) >> 52U) - 1023;
  const auto bin = static_cast<std::size_t>(std::clamp((exponent * 1233 >> 12) + 16, 0, 15));
  return bin + (relative >= starts[bin] ? 1 : 0);
}

}  // namespace

void NoiseLevel::include(const ComparedPart& run) {
  const auto& seen = run.numbers.by_column;
  by_column.resize(std::max(by_column.size(), seen.size()));
  for (std::size_t i = 0; i < seen.size(); ++i) widen(by_column[i], seen[i]);
  if (!run.spikes) return;
  time_shift = std::max(time_shift, std::abs(run.spikes->largest_shift));
  unmatched_spikes =
      std::max(unmatched_spikes, run.spikes->count(SpikeFate::missing) + run.spikes->count(SpikeFate::extra));
}

bool within_limit(double a, double b, double gap, double limit) {
  if (gap <= limit) return true;
  const double rounding = 2 * DBL_EPSILON * std::max({std::abs(a), std::abs(b), limit});
  return gap - limit <= std::min(rounding, limit / 1000) && is_short_decimal(a) && is_short_decimal(b);
}

Tally::Tally(const Tolerance& tolerance, const NoiseLevel& noise, ElementType precision)
    : tolerance_(tolerance),
      noise_(noise),
      judges_each_(!tolerance.l2 || tolerance.absolute > 0 || tolerance.relative > 0 || tolerance.ulps ||
                   !noise.by_column.empty()),
      statistics_{.precision = precision} {}

double Tally::limit_for(double reference, std::size_t column) const {
  const double asked = tolerance_.absolute + tolerance_.relative * std::abs(reference);
  if (column >= noise_.by_column.size()) return asked;
  // Noise is absolute near zero and relative elsewhere, so an error must fit both kinds.
  const auto& seen = noise_.by_column[column];
  const double by_size = std::isinf(seen.relative)
                             ? HUGE_VAL
                             : NoiseLevel::relative_margin * seen.relative * std::abs(reference);
  return std::max(asked, std::min(NoiseLevel::margin * seen.absolute, by_size));
}

[[gnu::flatten]] void Tally::add_unequal(Number reference, Number candidate, const ValuePlace& place) {
  auto& all = statistics_;
  const double a = reference.value;
  const double b = candidate.value;
  if (!std::isfinite(a) || !std::isfinite(b)) {
    if (tolerance_.nan_equal && std::isnan(a) && std::isnan(b)) return;
    const Difference difference{place, {}, reference, candidate, std::abs(a - b)};
    if (all.non_finite++ == 0) all.first_non_finite = difference;
    record(difference, {}, true, HUGE_VAL);
    stretch_at(place.index).has_non_finite = true;
    return;
  }
  const double gap = std::abs(a - b + (reference.residue - candidate.residue));
  const ErrorSize size{gap, a == 0 ? HUGE_VAL : gap / std::abs(a)};
  const auto column = std::min<std::size_t>(place.column, most_columns - 1);
  const double limit = limit_for(a, column);
  bool passes = !judges_each_ || within_limit(a, b, gap, limit);
  if (!all.precision.is_integer()) {
    const auto ulps = all.precision.ulps_between(a, b);
    all.most_ulps = std::max(all.most_ulps, ulps);
    passes = passes || (tolerance_.ulps && ulps <= *tolerance_.ulps && a != b);
  }
  error_squares_.add(gap);
  ++all.histogram[histogram_bin(size.relative)];
  if (column >= all.by_column.size()) all.by_column.resize(column + 1);
  widen(all.by_column[column], size);
  record({place, {}, reference, candidate, gap}, size, !passes, limit > 0 ? gap / limit : gap);
}

void Tally::record(const Difference& difference, ErrorSize size, bool fails, double badness) {
  auto& all = statistics_;
  auto& stretch = stretch_at(difference.place.index);
  widen(stretch.largest, size);
  stretch.fails = stretch.fails || fails;
  const bool is_first = fails ? all.beyond == 0 : all.unequal == 0;
  if (is_first) all.first = difference;
  if (is_first || (badness > worst_badness_ && (fails || all.beyond == 0))) {
    all.worst = difference;
    worst_badness_ = badness;
  }
  ++all.unequal;
  if (fails) ++all.beyond;
}

NumberStatistics::Stretch& Tally::stretch_at(std::uint64_t index) {
  auto& profile = statistics_.profile;
  for (; index >> stretch_bits_ >= most_stretches; ++stretch_bits_) {
    for (std::size_t i = 1; i < profile.size(); ++i) {
      const auto old = std::exchange(profile[i], {});
      auto& merged = profile[i / 2];
      widen(merged.largest, old.largest);
      merged.fails = merged.fails || old.fails;
      merged.has_non_finite = merged.has_non_finite || old.has_non_finite;
    }
    profile.resize((profile.size() + 1) / 2);
  }
  const auto at = index >> stretch_bits_;
  if (at >= profile.size()) profile.resize(at + 1);
  return profile[at];
}

NumberStatistics Tally::finish(const std::function<std::string(const ValuePlace&)>& describe) {
  auto& all = statistics_;
  if (all.count > 0) all.scale = static_cast<double>(std::sqrt(reference_squares_.total() / all.count));
  if (all.unequal == 0) return all;
  stretch_at(all.count - 1);
  all.stretch_length = std::uint64_t{1} << stretch_bits_;
  for (const auto& size : all.by_column) widen(all.largest, size);
  if (error_squares_.total() > 0)
    all.relative_l2 = static_cast<double>(std::sqrt(error_squares_.total() / reference_squares_.total()));
  all.l2_fails = tolerance_.l2 && all.relative_l2 > *tolerance_.l2 * (1 + 1e-12);
  for (auto* difference : {&all.first, &all.worst, &all.first_non_finite}) {
    if (*difference) (*difference)->where = describe((*difference)->place);
  }
  return all;
}

}  // namespace warpmend
