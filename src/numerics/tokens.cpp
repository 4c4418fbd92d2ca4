#include "numerics/tokens.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "numerics/number_text.hpp"
#include "util/byte_reader.hpp"
#include "util/format.hpp"

namespace warpmend {
namespace {

using namespace std::string_view_literals;

constexpr auto separators = [] {
  std::array<bool, 256> table{};
  for (const char c : " \t\v\f,;|\"`\x1a"sv) table.at(static_cast<unsigned char>(c)) = true;
  return table;
}();

/// The quick way for what nearly all files hold: a decimal of ordinary size in C's spelling. The caller must
/// see that a separator follows it.
/// Inlined here, the parser is specialised for its constant options.
[[gnu::flatten]] ScannedNumber scan_plain_number(std::string_view text) {
  // The sign is taken here, without a branch: in real results it cannot be predicted.
  const auto sign = static_cast<std::uint64_t>(text.front() == '-');
  const auto digits = text.substr(sign);
  if (digits.starts_with('-')) return {};
  double size = 0;
  const auto [end, error] = fast_float::from_chars(digits.data(), digits.data() + digits.size(), size);
  if (error != std::errc() || !std::isless(size, 0x1p53)) return {};
  return {{std::bit_cast<double>(std::bit_cast<std::uint64_t>(size) | sign << 63U)},
          static_cast<std::size_t>(end - text.data())};
}

bool is_separator(char c) { return separators[static_cast<unsigned char>(c)]; }
bool is_blank(char c) { return c == ' ' || c == '\t'; }
bool is_name_part(char c) { return is_digit(c) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z'); }

/// The length of the separator, no-break space, byte-order mark or colour code that `text` starts with.
std::size_t gap_at(std::string_view text) {
  if (is_separator(text.front())) return 1;
  if (text.front() >= ' ' && text.front() <= '~') return 0;
  for (const auto gap : {"\xc2\xa0"sv, "\xef\xbb\xbf"sv}) {
    if (text.starts_with(gap)) return gap.size();
  }
  const auto end = text.starts_with("\x1b[") ? text.find_first_not_of("0123456789;", 2) : 0;
  return end > 0 && end < text.size() && (text[end] == 'm' || text[end] == 'K') ? end + 1 : 0;
}

/// A word ends where a number starts, but not inside a name such as layer2 or v1.5.
std::size_t word_length(std::string_view text, DecimalMark mark) {
  std::size_t end = 1;
  for (; end < text.size() && gap_at(text.substr(end)) == 0; ++end) {
    const bool in_name = is_name_part(text[end - 1]) || (text[end - 1] == '.' && is_digit(text[end]));
    if (!in_name && scan_number(text.substr(end), mark).length > 0) break;
  }
  return end;
}

void skip_padding(std::string_view& row, char separator) {
  while (!row.empty() && is_blank(row.front()) && (separator != '\t' || row.front() == ' ')) {
    row.remove_prefix(1);
  }
}

std::optional<Number> number_in_column(std::string_view cell, const DecimalMarks& marks,
                                       std::uint32_t column) {
  if (marks.in_text() != DecimalMark::comma) return cell_number(cell, DecimalMark::point);
  const auto mark = marks.in_column(column);
  const bool tries_comma = mark == DecimalMark::unknown ? contains(cell, ",") : mark == DecimalMark::comma;
  if (const auto number = cell_number(cell, tries_comma ? DecimalMark::comma : DecimalMark::point))
    return number;
  return cell_number(cell, tries_comma ? DecimalMark::point : DecimalMark::comma);
}

void add_cell_tokens(std::string_view cell, bool among_words, const DecimalMarks& marks, std::uint32_t column,
                     ValueTokens& tokens) {
  const auto mark = marks.in_text();
  if (mark == DecimalMark::unknown && contains(cell, ",") && cell_number(cell, DecimalMark::comma)) {
    throw Malformed(
        format("the comma in \"{}\" may be a decimal mark or a separator: pass --decimal comma or "
               "--decimal point",
               cell));
  }
  // Between blanks, brackets and dashes are punctuation, not an accountant's minus.
  const bool is_punctuated = among_words && (cell.ends_with(')') || cell.ends_with('-'));
  if (const auto number = is_punctuated ? std::nullopt : number_in_column(cell, marks, column)) {
    tokens.push_back({cell, *number, column, true});
    return;
  }
  const auto first = tokens.size();
  add_text_tokens(cell, mark, column, tokens);
  for (auto i = first; i < tokens.size(); ++i) tokens[i].column = column;
}

void count_empty_cells(ValueTokens& row, std::uint32_t next_column) {
  for (auto& token : row) {
    if (token.column > next_column)
      token.empty_before = static_cast<std::uint16_t>(token.column - next_column);
    next_column = token.column + 1;
  }
}

}  // namespace

void add_text_tokens(std::string_view text, DecimalMark mark, std::uint32_t column, ValueTokens& tokens) {
  // In 1,2,3 no comma is a decimal mark.
  bool in_list = false;
  // Only the first of them after a token is no empty field.
  int commas = column == 0 ? 1 : 0;
  while (!text.empty()) {
    if (const auto gap = gap_at(text); gap > 0) {
      in_list = in_list && text.front() == ',';
      if (text.front() == ',' || text.front() == ';') ++commas;
      text.remove_prefix(gap);
      continue;
    }
    auto scanned = scan_plain_number(text);
    const char after = scanned.length < text.size() ? text[scanned.length] : ' ';
    if (scanned.length == 0 || !is_separator(after) || (after == ',' && mark == DecimalMark::comma)) {
      scanned = scan_number(text, in_list ? DecimalMark::point : mark);
    }
    in_list = scanned.length > 0;
    const auto length = in_list ? scanned.length : word_length(text, mark);
    const auto empty_before = static_cast<std::uint16_t>(std::max(std::exchange(commas, 0) - 1, 0));
    tokens.push_back({text.substr(0, length), scanned.number, column++, in_list, empty_before});
    text.remove_prefix(length);
  }
}

std::string_view take_cell(std::string_view& row, char separator) {
  skip_padding(row, separator);
  std::size_t end = 0;
  for (bool quoted = false; end < row.size(); ++end) {
    if (row[end] == '"' && row.front() == '"') quoted = !quoted;
    if (!quoted && (separator == ' ' ? is_blank(row[end]) : row[end] == separator)) break;
  }
  auto cell = trim(row.substr(0, end));
  row.remove_prefix(std::min(end + 1, row.size()));
  if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"')
    cell = trim(cell.substr(1, cell.size() - 2));
  return cell;
}

std::vector<std::string_view> cells_of(std::string_view row, char separator) {
  if (separator == ' ') row = trim(row);
  const bool ends_empty = row.ends_with(separator);
  std::vector<std::string_view> cells;
  while (!row.empty()) cells.push_back(take_cell(row, separator));
  if (ends_empty) cells.emplace_back();
  return cells;
}

bool add_row_tokens(std::string_view row, char separator, const DecimalMarks& marks, ValueTokens& tokens) {
  const bool is_framed = separator == '|' && trim(row).starts_with('|');
  bool is_plain = true;
  for (std::uint32_t column = 0;; ++column) {
    skip_padding(row, separator);
    if (row.empty()) break;
    const auto [number, length] =
        marks.in_column(column) == DecimalMark::comma ? ScannedNumber{} : scan_plain_number(row);
    if (length > 0 && (length == row.size() || row[length] == separator)) {
      // Field by field: building a token and copying it costs a tenth of the whole comparison.
      auto& token = tokens.emplace_back();
      token.text = row.substr(0, length);
      token.number.value = number.value;
      token.column = column;
      token.is_number = true;
      row.remove_prefix(std::min(length + 1, row.size()));
    } else {
      const auto cell = take_cell(row, separator);
      add_cell_tokens(cell, separator == ' ' && (column > 0 || !row.empty()), marks, column, tokens);
      is_plain = false;
    }
  }
  if (!is_plain && separator != ' ') count_empty_cells(tokens, is_framed ? 1 : 0);
  return is_plain;
}

bool is_empty_row(std::string_view line, char separator) {
  return line.find_first_not_of(" \t,;|\"") == std::string_view::npos &&
         line.find_first_of(separator == '\t' ? ",;|\"\t" : ",;|\"") != std::string_view::npos;
}

bool is_comment_line(std::string_view line) {
  if (!line.starts_with('#')) return false;
  static const Pattern value(R"(^#(?:\d|N/A|[A-Z/0]+[!?]))");
  return !value.found_in(line);
}

}  // namespace warpmend
