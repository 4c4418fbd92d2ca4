#pragma once

#include <optional>
#include <string_view>

#include "numerics/comparison.hpp"

namespace warpmend {

struct ScannedNumber {
  Number number;
  /// 0 when the text does not start with a number.
  std::size_t length = 0;
};

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// The number that `text` starts with, as C, Fortran, Python or Windows print it: 1.5D+03, 1.234-105,
/// 0x1.8p3, -nan(ind), 1.#INF00. With a decimal comma, also 1,5 where it is not part of a list.
ScannedNumber scan_number(std::string_view text, DecimalMark mark = DecimalMark::point);

/// A table's cell that is one number and nothing else. Takes what spreadsheets write too: 1,234.5 or 1.234,5
/// as `mark` says, and (1.5) for -1.5.
std::optional<Number> cell_number(std::string_view cell, DecimalMark mark);

/// Two decimals that both read as `value` may differ in digits that a double cannot hold. Returns by about
/// how much, and 0 if they are equal or are just that double printed with more or fewer digits.
double gap_beyond_double(std::string_view ours, std::string_view theirs, double value);

}  // namespace warpmend
