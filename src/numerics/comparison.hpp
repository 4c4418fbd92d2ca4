#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/finding.hpp"
#include "numerics/element_type.hpp"
#include "numerics/set_aside.hpp"
#include "os/files.hpp"
#include "util/pattern.hpp"
#include "util/text.hpp"

namespace warpmend {

/// A value passes within `absolute` + `relative` * |reference|, or within `ulps`. All limits are inclusive.
struct Tolerance {
  double absolute = 0;
  double relative = 0;
  std::optional<std::uint64_t> ulps;
  /// For a whole file or array. Given alone, it is the only test.
  std::optional<double> l2;
  bool nan_equal = false;
  /// For spikes, in the files' unit of time.
  double time = 0;
};

enum class DecimalMark : std::uint8_t { unknown, point, comma };

struct SpikeColumns {
  std::size_t time = 0;
  std::size_t cell = 1;
  /// How many columns the user named. The others among them are not compared.
  std::size_t named = 2;
};

struct CompareOptions {
  Tolerance tolerance;
  /// Further runs of the reference, whose spread widens the tolerance.
  Paths noise;
  /// Lines of text that match are set aside.
  std::vector<Pattern> ignore;
  /// Of raw binary files, and the precision in which text is counted in ULPs.
  std::optional<ElementType> type;
  /// For numbers that can be read with either mark.
  DecimalMark decimal = DecimalMark::unknown;
  bool spikes = false;
  /// By default as a header names them, or else time first.
  std::optional<SpikeColumns> spike_columns;
  /// Whether a title or comment that only one file has is set aside. Between two runs of one program, it is a
  /// difference.
  bool allows_titles = false;
};

/// In rising order of disagreement.
enum class Agreement : std::uint8_t { identical, within_tolerance, different };

std::string_view id_of(Agreement agreement);

/// Where a pair of numbers stands. Arrays have only an index.
struct ValuePlace {
  std::uint64_t index = 0;
  std::uint64_t line = 0;
  std::uint32_t column = 0;
};

struct Difference {
  ValuePlace place;
  /// "line 12, column energy" or "[3, 7]".
  std::string where;
  Number reference;
  Number candidate;
  double absolute = 0;
};

/// The largest errors among some finite values.
struct ErrorSize {
  double absolute = 0;
  /// Infinite where the reference is zero.
  double relative = 0;
};

struct NumberStatistics {
  /// Bin 0 counts relative errors under 1e-15, bin i those from 1e(i-16), and the last those from 1.
  using Histogram = std::array<std::uint64_t, 17>;
  struct Stretch {
    ErrorSize largest;
    bool fails = false;
    bool has_non_finite = false;
  };

  /// In which ULPs are counted.
  ElementType precision;
  std::uint64_t count = 0;
  std::uint64_t unequal = 0;
  std::uint64_t beyond = 0;
  /// Pairs that fail because of a NaN or an infinity, and the first of them.
  std::uint64_t non_finite = 0;
  std::optional<Difference> first_non_finite;
  ErrorSize largest;
  std::uint64_t most_ulps = 0;
  double relative_l2 = 0;
  bool l2_fails = false;
  /// The reference's root mean square.
  double scale = 0;
  /// Among the pairs that fail, or if none does, among those that are unequal.
  std::optional<Difference> first;
  std::optional<Difference> worst;
  Histogram histogram{};
  /// The errors along the file, `stretch_length` values to each entry.
  std::vector<Stretch> profile;
  std::uint64_t stretch_length = 1;
  std::vector<ErrorSize> by_column;
};

enum class SpikeFate : std::uint8_t { same, shifted, shifted_too_far, missing, extra };

struct MatchedSpike {
  /// In the reference, unless it is extra.
  double time = 0;
  std::int64_t cell = 0;
  double shift = 0;
  SpikeFate fate = SpikeFate::same;
};

struct SpikeStatistics {
  std::uint64_t in_reference = 0;
  std::uint64_t in_candidate = 0;
  std::uint64_t cells = 0;
  /// Indexed by SpikeFate: how many, and the earliest.
  std::array<std::uint64_t, 5> counts{};
  std::array<std::optional<MatchedSpike>, 5> earliest;
  /// With its sign: positive is late.
  double largest_shift = 0;
  /// The time of the first difference of any kind, and of the first shift.
  std::optional<double> drift_begins;
  std::optional<double> shifts_begin;
  /// Cells that fire only in the reference, and only in the candidate.
  std::vector<std::int64_t> silent_cells;
  std::vector<std::int64_t> woken_cells;
  double time_tolerance = 0;
  /// An even sample of each fate, for plots.
  std::vector<MatchedSpike> raster;

  std::uint64_t count(SpikeFate fate) const { return counts.at(static_cast<std::size_t>(fate)); }
  std::uint64_t unmatched() const {
    return count(SpikeFate::shifted_too_far) + count(SpikeFate::missing) + count(SpikeFate::extra);
  }
};

/// Differences that no tolerance covers: how many, and the first few.
struct Mismatches {
  std::uint64_t count = 0;
  Strings examples;

  bool wants_example() const { return examples.size() < 5; }
  void add(std::string example) {
    ++count;
    if (wants_example()) examples.push_back(std::move(example));
  }
};

/// One pair of files, or of arrays in two .npz files.
struct ComparedPart {
  /// Empty when the inputs are single files.
  std::string name;
  Agreement agreement = Agreement::identical;
  NumberStatistics numbers;
  std::optional<SpikeStatistics> spikes;
  /// Words and bytes that were compared as they are.
  std::uint64_t other_items = 0;
  Mismatches shape;
  Mismatches text;
  /// The other side has nothing to compare it with; `shape` says why.
  bool is_unpaired = false;
  std::vector<SetAside> set_aside;
  /// What was assumed.
  Strings notes;
};

struct Comparison {
  Path reference;
  Path candidate;
  Tolerance tolerance;
  std::size_t noise_runs = 0;
  Agreement agreement = Agreement::identical;
  std::vector<ComparedPart> parts;
  /// Entries of folders; what is set aside within a file is in its part.
  std::vector<SetAside> set_aside;
  std::vector<Finding> findings;
};

}  // namespace warpmend
