// Each separator is tried on the first lines, and the one that leaves the most rows of nothing but
// numbers wins. Text that no separator turns into rows of one width is free text.
#include "numerics/text_layout.hpp"

#include <algorithm>
#include <map>

#include "numerics/number_text.hpp"
#include "numerics/tokens.hpp"

namespace warpmend {
namespace {

using Sample = std::vector<SampledLine>;

/// Enough to judge a row by.
constexpr std::size_t most_cells_tried = 64;

struct TableFit {
  TextLayout layout;
  /// The rows, weighted by the share of their cells that are numbers.
  double score = 0;
};

bool is_either_number(std::string_view cell) {
  return cell_number(cell, DecimalMark::point) || cell_number(cell, DecimalMark::comma);
}

TableFit fit_table(const Sample& sample, char separator) {
  struct Rows {
    std::size_t count = 0;
    std::size_t first = 0;
    std::size_t numbers = 0;
    std::size_t filled = 0;
  };
  std::map<std::size_t, Rows> by_width;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    if (sample[i].is_cut) return {};
    if (is_comment_line(sample[i].text)) continue;
    auto cells = cells_of(sample[i].text, separator);
    const auto width = cells.size();
    std::erase(cells, "");
    cells.resize(std::min(cells.size(), most_cells_tried));
    const auto numbers = std::ranges::count_if(cells, is_either_number);
    if (numbers == 0 || (width < 2 && separator != ' ')) continue;
    auto& rows = by_width[width];
    if (rows.count++ == 0) rows.first = i;
    rows.numbers += numbers;
    rows.filled += cells.size();
  }
  if (by_width.empty()) return {};
  const auto [width, rows] = *std::ranges::max_element(
      by_width, {}, [](const auto& entry) { return std::pair(entry.second.count, entry.second.first); });
  const auto below = std::count_if(
      sample.begin() + static_cast<std::ptrdiff_t>(rows.first), sample.end(), [&](const SampledLine& line) {
        return !is_comment_line(line.text) && !is_empty_row(line.text, separator);
      });
  if (3 * rows.count < 2 * static_cast<std::size_t>(below) || rows.count < rows.first / 8) return {};
  return {{.separator = separator, .width = width, .head = rows.first},
          static_cast<double>(rows.count * rows.numbers) / static_cast<double>(rows.filled)};
}

TextLayout best_table(const Sample& sample, std::string_view separators) {
  TableFit best;
  for (const char separator : separators) {
    const auto fit = fit_table(sample, separator);
    if (fit.score > best.score) best = fit;
  }
  return best.layout;
}

std::size_t lines_before_numbers(const Sample& sample) {
  const auto first = std::ranges::find_if(sample, [](const SampledLine& line) {
    ValueTokens tokens;
    if (!is_comment_line(line.text))
      add_text_tokens(line.text.substr(0, 4096), DecimalMark::point, 0, tokens);
    return std::ranges::any_of(tokens, &ValueToken::is_number);
  });
  return first == sample.end() ? 0 : first - sample.begin();
}

bool shows_columns(const SampledLine& line, std::size_t width) {
  return cells_of(line.text, ',').size() == width && decimal_comma_in_csv(line.text).empty() &&
         !is_empty_row(line.text, ',');
}

/// Rows such as 1,5 are two columns or one; a header with a name for each column tells.
bool may_be_decimal_commas(const Sample& sample, const TextLayout& layout) {
  if (layout.head > 0 && shows_columns(sample[layout.head - 1], layout.width)) return false;
  return std::ranges::none_of(std::span(sample).subspan(layout.head), [&](const SampledLine& line) {
    return !is_comment_line(line.text) && shows_columns(line, layout.width);
  });
}

bool has_numbered_labels(const Sample& sample, const TextLayout& layout) {
  if (layout.head == 0) return false;
  const auto& header = sample[layout.head - 1];
  const auto& row = sample[layout.head].text;
  // With a blank after its comma, the line above is a sentence.
  return shows_columns(header, layout.width) && !contains(header.text, ", ") &&
         !decimal_comma_in_csv(row).empty() && !std::ranges::all_of(cells_of(row, ','), is_either_number);
}

}  // namespace

TextLayout find_layout(const Sample& sample, std::string_view separators, DecimalChoice decimal) {
  auto layout = best_table(sample, separators);
  const bool is_stated = separators.starts_with(',');
  layout.may_be_decimal_commas =
      layout.separator == ',' && !is_stated && may_be_decimal_commas(sample, layout);
  layout.has_numbered_labels =
      layout.separator == ',' && !layout.may_be_decimal_commas && has_numbered_labels(sample, layout);
  if (layout.may_be_decimal_commas && decimal.assumed() == DecimalMark::comma)
    layout = best_table(sample, replace_all(separators, ",", ""));
  if (layout.separator == 0) layout.head = lines_before_numbers(sample);
  std::vector<std::string_view> rows;
  for (const auto& line : std::span(sample).subspan(layout.head)) {
    if (!is_comment_line(line.text)) rows.emplace_back(line.text);
  }
  layout.marks = DecimalMarks(rows, layout.separator, decimal);
  return layout;
}

}  // namespace warpmend
