#include "numerics/text_reader.hpp"

#include <algorithm>

#include "numerics/column_names.hpp"
#include "util/byte_reader.hpp"
#include "util/format.hpp"

namespace warpmend {
namespace {

constexpr std::size_t most_sampled_lines = 200;
constexpr std::size_t least_sampled_lines = 4;
constexpr std::size_t most_sampled_bytes = mebibyte / 16;

}  // namespace

TextReader::TextReader(std::string name, std::string_view side, ByteSource source,
                       const CompareOptions& options)
    : name_(std::move(name)),
      side_(side),
      lines_(std::move(source)),
      ignore_(options.ignore),
      decimal_{options.decimal} {
  static const Pattern hint_for_excel("sep=[,;|\t]");
  std::size_t bytes = 0;
  while (sample_.size() < (bytes < most_sampled_bytes ? most_sampled_lines : least_sampled_lines)) {
    const auto line = next_wanted_line();
    if (!line) break;
    const auto text = line->text;
    if (text.find_first_not_of(" `\x1a") == std::string_view::npos) continue;
    if (sample_.empty() && hint_for_excel.matches_whole(text)) {
      separators_ = {text.back(), ' '};
      set_aside(set_aside_, "line", format("in which the {} names its separator", side_))
          .add(text, line->number);
      continue;
    }
    sample_.push_back({std::string(text), line->number, line->is_cut});
    bytes += text.size();
    if (line->is_cut) break;
  }
  layout_ = find_layout(sample_, separators_, decimal_);
  // Tabs alone are an empty row only where they separate the columns.
  const auto is_blank = [](const SampledLine& line) { return trim(line.text).empty(); };
  if (layout_.separator != '\t' && std::erase_if(sample_, is_blank) > 0)
    layout_ = find_layout(sample_, separators_, decimal_);
}

void TextReader::try_decimal_comma() {
  decimal_.tried = DecimalMark::comma;
  layout_ = find_layout(sample_, separators_, decimal_);
}

void TextReader::use_header(const SampledLine& header, std::vector<std::uint32_t> places,
                            std::uint32_t width) {
  skip_line(header);
  header_line_ = header.number;
  const bool stays = places.size() == width && std::ranges::is_sorted(places) && places.back() == width - 1;
  if (stays) return;
  places_ = std::move(places);
  arranged_width_ = width;
}

std::optional<TextLine> TextReader::next_wanted_line() {
  try {
    while (auto line = lines_.next()) {
      if (line->text.starts_with("\xef\xbb\xbf")) line->text.remove_prefix(3);
      if (ignore_.empty()) return line;
      if (line->number == ignored_line_) continue;
      const auto matches = [&](const Pattern& pattern) { return pattern.found_in(line->text); };
      if (std::ranges::none_of(ignore_, matches)) return line;
      ignored_line_ = line->number;
      set_aside(set_aside_, "line", format("of the {} because of --ignore", side_))
          .add(line->text, line->number);
    }
  } catch (const Malformed& problem) {
    throw Malformed(format("cannot read {}: {}", name_, problem.what()));
  }
  return std::nullopt;
}

std::string_view TextReader::decimal_comma_across_cells() const {
  if (layout_.separator != ',' || layout_.has_numbered_labels) return {};
  if (!layout_.may_be_decimal_commas && std::ranges::all_of(tokens_, &ValueToken::is_number)) return {};
  return decimal_comma_in_csv(line_.text);
}

std::string TextReader::ambiguity() const {
  if (is_plain_ || decimal_.stated != DecimalMark::unknown) return {};
  const auto& marks = layout_.marks;
  auto value = is_row_ ? decimal_comma_across_cells() : marks.ambiguous_in_text(line_.text);
  if (is_row_ && value.empty()) value = marks.ambiguous_in_row(line_.text, layout_.separator);
  return value.empty() ? "" : format("{}, line {} has \"{}\"", name_, line_.number, shortened(value, 60));
}

void TextReader::split_row() {
  try {
    if (line_.is_cut) throw Malformed("it is longer than 4 MiB, unlike the rows above it");
    is_plain_ = add_row_tokens(line_.text, layout_.separator, layout_.marks, tokens_) &&
                !layout_.may_be_decimal_commas && !layout_.marks.has_ambiguous_points();
  } catch (const Malformed& problem) {
    throw Malformed(format("cannot read {}, line {}: {}", name_, line_.number, problem.what()));
  }
  if (!is_plain_ && decimal_.assumed() == DecimalMark::comma && !decimal_comma_across_cells().empty()) {
    tokens_.clear();
    is_row_ = false;
  } else if (!places_.empty()) {
    arrange_columns();
  }
}

void TextReader::arrange_columns() {
  const auto named = static_cast<std::uint32_t>(places_.size());
  for (auto& token : tokens_) {
    token.column = token.column < named ? places_[token.column] : token.column - named + arranged_width_;
  }
  std::erase_if(tokens_, [](const ValueToken& token) { return token.column == no_column; });
  std::ranges::stable_sort(tokens_, {}, &ValueToken::column);
}

bool TextReader::next_line() {
  const std::uint32_t first_column = line_.is_cut && !tokens_.empty() ? tokens_.back().column + 1 : 0;
  tokens_.clear();
  at_ = 0;
  while (tokens_.empty()) {
    const bool in_head = replayed_ < layout_.head;
    if (replayed_ < sample_.size()) {
      const auto& sampled = sample_[replayed_++];
      if (skipped_.contains(sampled.number)) continue;
      line_ = {sampled.text, sampled.number, sampled.is_cut};
    } else if (const auto line = next_wanted_line()) {
      line_ = *line;
    } else {
      return false;
    }
    is_row_ =
        layout_.separator != 0 && (!in_head || line_.number > header_line_) && !is_comment_line(line_.text);
    is_plain_ = false;
    if (is_row_) split_row();
    if (!is_row_) add_text_tokens(line_.text, layout_.marks.in_text(), first_column, tokens_);
    if (tokens_.empty() && first_column == 0 && is_empty_row(line_.text, layout_.separator))
      tokens_.emplace_back();
  }
  return true;
}

}  // namespace warpmend
