#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "numerics/decimal_marks.hpp"

namespace warpmend {

/// A number or a word.
struct ValueToken {
  std::string_view text;
  Number number;
  /// Its cell in a table; otherwise its place in the line. From 0.
  std::uint32_t column = 0;
  bool is_number = false;
  /// The empty fields before it, as in 1,,2.
  std::uint16_t empty_before = 0;
};

using ValueTokens = std::vector<ValueToken>;

/// Adds the words and numbers of free text, a column each from `column` on. Blanks, commas, semicolons, bars
/// and quotes only separate them.
void add_text_tokens(std::string_view text, DecimalMark mark, std::uint32_t column, ValueTokens& tokens);

/// Takes the next cell, without its quotes and padding, off a table's row, and the separator after it. The
/// separator ' ' stands for any run of blanks.
std::string_view take_cell(std::string_view& row, char separator);
std::vector<std::string_view> cells_of(std::string_view row, char separator);

/// Adds a row's tokens. An empty cell has none, and one that is not a number is read as free text. Throws
/// Malformed at a comma in a number while the decimal mark is unknown. Returns whether every cell was a
/// number in C's spelling.
bool add_row_tokens(std::string_view row, char separator, const DecimalMarks& marks, ValueTokens& tokens);

/// Fields with nothing in them, as pandas writes a row of NaNs. A blank line is none.
bool is_empty_row(std::string_view line, char separator);

/// It starts with #, and is neither "#1" nor a spreadsheet's "#DIV/0!".
bool is_comment_line(std::string_view line);

}  // namespace warpmend
