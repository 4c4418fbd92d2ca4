// 0.25 and 1,5 show their decimal mark, while 1.234 and 1,234 do not. Those take it from the other cells of
// their column, then from the user, then from the rest of the file. What is still open is read with the mark
// that is being tried, and the caller is told, so that it can try the other one.
#include "numerics/decimal_marks.hpp"

#include <algorithm>
#include <cmath>

#include "numerics/number_text.hpp"
#include "numerics/tokens.hpp"

namespace warpmend {
namespace {

using enum DecimalMark;

/// The marks that some cells show beyond doubt.
struct MarksShown {
  bool points = false;
  bool commas = false;
  /// As in 1.234,5.
  bool points_for_thousands = false;
  bool any_fraction = false;

  void include(const MarksShown& other) {
    points = points || other.points;
    commas = commas || other.commas;
    points_for_thousands = points_for_thousands || other.points_for_thousands;
    any_fraction = any_fraction || other.any_fraction;
  }
};

bool has_two_readings(std::string_view cell) {
  const auto by_point = cell_number(cell, point);
  const auto by_comma = cell_number(cell, comma);
  return by_point && by_comma && std::islessgreater(by_point->value, by_comma->value);
}

MarksShown marks_shown_by(std::string_view cell) {
  if (cell.find_first_of(".,") == std::string_view::npos) return {};
  if (has_two_readings(cell)) return {.any_fraction = true};
  if (cell_number(cell, point)) return {.points = true, .any_fraction = true};
  if (!cell_number(cell, comma)) return {};
  return {.commas = true, .points_for_thousands = contains(cell, "."), .any_fraction = true};
}

std::vector<MarksShown> marks_by_column(std::span<const std::string_view> rows, char separator,
                                        bool until_first_point) {
  std::vector<MarksShown> columns;
  for (auto row : rows) {
    for (std::size_t column = 0; !row.empty(); ++column) {
      if (column == columns.size()) columns.emplace_back();
      columns[column].include(marks_shown_by(take_cell(row, separator)));
      if (until_first_point && columns[column].points) return columns;
    }
  }
  return columns;
}

/// Whether a digit and a comma come before a whole number. Few lines pass this, which saves a slower search.
bool may_have_pair(std::string_view text) {
  for (auto at = text.find(',', 1); at != std::string_view::npos; at = text.find(',', at + 1)) {
    auto end = at + 1;
    while (end < text.size() && is_digit(text[end])) ++end;
    const bool has_fraction = end + 1 < text.size() && text[end] == '.' && is_digit(text[end + 1]);
    if (is_digit(text[at - 1]) && end > at + 1 && !has_fraction) return true;
  }
  return false;
}

std::string_view first_group(const Pattern& pattern, std::string_view text) {
  const auto match = may_have_pair(text) ? pattern.find(text) : std::nullopt;
  return match ? (*match)[1] : std::string_view();
}

}  // namespace

DecimalMarks::DecimalMarks(std::span<const std::string_view> rows, char separator, DecimalChoice choice)
    : text_(choice.assumed()), text_is_tried_(choice.stated == unknown) {
  if (separator == 0 || choice.stated == point) return;
  const bool may_have_commas =
      std::ranges::any_of(rows, [&](auto row) { return contains(row, separator == ',' ? "\"" : ","); });
  const auto shown = marks_by_column(rows, separator, !may_have_commas && text_ == point);
  MarksShown all;
  for (const auto& column : shown) all.include(column);
  has_points_ = all.points;
  // Between blanks, 1,5 may be a pair of numbers.
  const bool proves_commas = all.commas && separator != ' ';
  if (proves_commas) {
    text_ = comma;
    text_is_tried_ = false;
  } else if (text_ == point && separator != ' ' && !all.any_fraction) {
    text_ = unknown;
  }
  const bool follows_user = choice.stated == comma && (separator != ',' || may_have_commas);
  for (const auto& column : shown) {
    auto& settled = columns_.emplace_back();
    if (column.points != column.commas) {
      settled.mark = column.points ? point : comma;
    } else if (follows_user || (all.points_for_thousands && !all.points)) {
      settled.mark = comma;
    } else if (proves_commas) {
      settled = {choice.tried == comma ? comma : unknown, true};
      has_ambiguous_points_ = true;
    } else if (all.points && !all.commas) {
      settled.mark = point;
    }
  }
}

std::string_view DecimalMarks::ambiguous_in_text(std::string_view text) const {
  // Two whole numbers with a comma between them, and no more.
  static const Pattern pair(R"((?:^|[^\w.,])(-?\d+,\d+)(?:$|[^\d.,]|[.,](?:$|[^-\d])))");
  return text_is_tried_ ? first_group(pair, text) : std::string_view();
}

std::string_view DecimalMarks::ambiguous_in_row(std::string_view row, char separator) const {
  if (!has_ambiguous_points_ && !(text_is_tried_ && contains(row, separator == ',' ? "\"" : ","))) return {};
  for (std::size_t column = 0; !row.empty(); ++column) {
    const auto cell = take_cell(row, separator);
    if (!contains(cell, ",")) {
      const bool is_tried = column < columns_.size() && columns_[column].is_tried;
      if (is_tried && contains(cell, ".") && has_two_readings(cell)) return cell;
    } else if (text_is_tried_ && !(has_points_ && cell_number(cell, point))) {
      if (cell_number(cell, comma) || !ambiguous_in_text(cell).empty()) return cell;
    }
  }
  return {};
}

std::string_view decimal_comma_in_csv(std::string_view line) {
  static const Pattern pair(R"((?:^|[^\w.,+-])([-+]?\d+,\d+)(?:$|[^\d.,]|[.,](?:$| )))");
  return contains(line, "\"") ? std::string_view() : first_group(pair, line);
}

}  // namespace warpmend
