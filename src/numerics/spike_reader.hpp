#pragma once

#include <cstdint>
#include <vector>

#include "numerics/result_file.hpp"

namespace warpmend {

struct Spike {
  std::int64_t cell = 0;
  double time = 0;

  auto operator<=>(const Spike&) const = default;
};

/// A column besides the time and the cell, such as a voltage.
struct FurtherColumn {
  /// From 0.
  std::size_t place = 0;
  /// Empty without a header.
  std::string name;
  /// One for each spike, with numbers in one spelling.
  Strings values;
};

struct SpikeList {
  /// As they are listed.
  std::vector<Spike> spikes;
  std::vector<FurtherColumn> further_columns;
  /// As the header names it, if it does: "ms".
  std::string time_unit;
  /// Titles and comments.
  std::vector<SampledLine> other_lines;
};

/// A table or an array with a row for each spike. Says in `part` what it set aside or assumed. Throws
/// Malformed.
SpikeList read_spikes(const ResultFile& file, std::string_view side, const CompareOptions& options,
                      ComparedPart& part);

}  // namespace warpmend
