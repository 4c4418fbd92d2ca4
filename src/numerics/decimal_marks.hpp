#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "numerics/comparison.hpp"

namespace warpmend {

struct DecimalChoice {
  DecimalMark stated = DecimalMark::unknown;
  /// For what neither the user nor the file settles.
  DecimalMark tried = DecimalMark::point;

  DecimalMark assumed() const { return stated == DecimalMark::unknown ? tried : stated; }
};

/// What points and commas mean in one file.
class DecimalMarks {
 public:
  DecimalMarks() = default;
  /// `rows` are a table's first rows; `separator` is 0 for free text.
  DecimalMarks(std::span<const std::string_view> rows, char separator, DecimalChoice choice);

  /// Whether 1,5 is one number. Unknown for a table that has shown only whole numbers.
  DecimalMark in_text() const { return text_; }
  /// Whether 1.234 and 1,234 are thousands or fractions. If it is unknown, they are fractions.
  DecimalMark in_column(std::uint32_t column) const {
    if (text_ != DecimalMark::comma) return DecimalMark::point;
    return column < columns_.size() ? columns_[column].mark : DecimalMark::unknown;
  }

  /// Whether a row of plain numbers, without any comma in them, can be ambiguous.
  bool has_ambiguous_points() const { return has_ambiguous_points_; }
  /// The first value whose reading rests on the mark that is being tried; empty if there is none.
  std::string_view ambiguous_in_text(std::string_view text) const;
  std::string_view ambiguous_in_row(std::string_view row, char separator) const;

  bool operator==(const DecimalMarks&) const = default;

 private:
  struct Column {
    DecimalMark mark = DecimalMark::unknown;
    bool is_tried = false;

    bool operator==(const Column&) const = default;
  };

  DecimalMark text_ = DecimalMark::point;
  bool text_is_tried_ = false;
  bool has_points_ = false;
  bool has_ambiguous_points_ = false;
  std::vector<Column> columns_;
};

/// In a line that seems to be separated by commas, a comma that may as well be a decimal mark: "E = -0,5".
std::string_view decimal_comma_in_csv(std::string_view line);

}  // namespace warpmend
