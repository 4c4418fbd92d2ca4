#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "numerics/decimal_marks.hpp"

namespace warpmend {

struct SampledLine {
  std::string text;
  std::uint64_t number = 0;
  bool is_cut = false;
};

/// How a text file is arranged, as far as its first lines show.
struct TextLayout {
  /// 0 for free text, and ' ' for a table whose columns are set apart by blanks.
  char separator = 0;
  /// The cells in a table's row.
  std::size_t width = 0;
  /// How many lines, such as titles and headers, come before the values.
  std::size_t head = 0;
  DecimalMarks marks;
  /// The separator is a comma, but in every row it could be a decimal mark instead.
  bool may_be_decimal_commas = false;
  /// A header shows that rows such as "run 1,5" are two columns.
  bool has_numbered_labels = false;

  /// Whether an empty cell can be told from none.
  bool keeps_columns() const { return separator != 0 && separator != ' '; }
  /// Whether both give the same tokens for the same line.
  bool reads_like(const TextLayout& other) const {
    return separator == other.separator && marks == other.marks;
  }
};

/// `sample` holds no blank line. Of `separators` that fit equally well, the first is taken.
TextLayout find_layout(const std::vector<SampledLine>& sample, std::string_view separators,
                       DecimalChoice decimal);

}  // namespace warpmend
