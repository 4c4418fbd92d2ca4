#include "numerics/table_heads.hpp"

#include <algorithm>

#include "numerics/column_names.hpp"
#include "numerics/titles.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

/// The lines nearest to the values, of which one may be the header.
constexpr std::size_t most_header_rows = 3;

struct Header {
  const SampledLine* line = nullptr;
  Strings names;

  bool is_comment() const { return is_comment_line(line->text); }
};

/// A header has words, and no number with a fraction, which would be a result.
bool may_be_names(std::string_view text) {
  ValueTokens tokens;
  add_text_tokens(text, DecimalMark::point, 0, tokens);
  const auto is_result = [](const ValueToken& token) {
    return token.is_number && token.text.find_first_not_of("+-0123456789") != std::string_view::npos;
  };
  return !std::ranges::all_of(tokens, &ValueToken::is_number) && std::ranges::none_of(tokens, is_result);
}

void add_if_header(const SampledLine& line, std::string_view text, char separator, std::size_t width,
                   std::vector<Header>& headers) {
  auto cells = cells_of(text, separator);
  if (cells.size() != width || !may_be_names(text)) return;
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  if (!cells.empty()) headers.push_back({&line, {cells.begin(), cells.end()}});
}

std::vector<Header> possible_headers(const TextReader& reader, const TextReader& other) {
  const auto& layout = reader.layout();
  const auto head = reader.head();
  std::vector<Header> headers;
  if (layout.separator == 0 || head.empty()) return headers;
  for (const auto& line : head.last(std::min(head.size(), most_header_rows))) {
    if (!is_comment_line(line.text)) add_if_header(line, line.text, layout.separator, layout.width, headers);
  }
  // NumPy and gnuplot put the names in a comment.
  const auto& last = head.back();
  const bool is_shared = std::ranges::count(other.head(), last.text, &SampledLine::text) > 0;
  if (!is_comment_line(last.text) || is_shared || !is_title(last.text)) return headers;
  for (const char separator : {layout.separator, ' '}) {
    if (headers.empty())
      add_if_header(last, std::string_view(last.text).substr(1), separator, layout.width, headers);
  }
  return headers;
}

std::pair<Header, Header> most_alike(const std::vector<Header>& ours, const std::vector<Header>& theirs) {
  std::pair<Header, Header> best;
  // Other headers without a common name are compared as text, but these two would both pass for titles.
  if (!ours.empty() && !theirs.empty() && ours.back().is_comment() != theirs.back().is_comment())
    best = {ours.back(), theirs.back()};
  std::size_t most_shared = 0;
  for (const auto& our : ours) {
    for (const auto& their : theirs) {
      const auto places = pair_column_names(our.names, their.names);
      const auto shared = places.size() - std::ranges::count(places, no_column);
      if (shared > most_shared) best = {our, their};
      most_shared = std::max(most_shared, shared);
    }
  }
  return best;
}

void pair_columns(TextReader& reference, const Header& ours, TextReader& candidate, const Header& theirs,
                  ComparedPart& part) {
  const auto width = static_cast<std::uint32_t>(ours.names.size());
  const auto places = pair_column_names(ours.names, theirs.names);
  report_column_pairs(ours.names, theirs.names, places, part);
  std::vector<std::uint32_t> kept(width, no_column);
  for (const auto place : places) {
    if (place != no_column) kept[place] = place;
  }
  reference.use_header(*ours.line, kept, width);
  candidate.use_header(*theirs.line, places, width);
}

/// Comments are left to the comparison of lines, since they may stand anywhere.
SampledLines titles_of(const TextReader& reader, const Header& header) {
  SampledLines titles;
  for (const auto& line : reader.head()) {
    if (&line != header.line && !is_comment_line(line.text)) titles.push_back(&line);
  }
  return titles;
}

/// Whether the other file's values may begin with this line, or with what should be in its place.
bool may_have_partner(const SampledLine& line, const TextLayout& layout, const TextReader& other) {
  if (layout.separator != 0 && cells_of(line.text, layout.separator).size() == layout.width) return true;
  ValueTokens ours;
  ValueTokens theirs;
  add_text_tokens(line.text, DecimalMark::point, 0, ours);
  add_text_tokens(other.first_row(), DecimalMark::point, 0, theirs);
  if (ours.empty() || theirs.empty()) return false;
  return ours.front().is_number ? theirs.front().is_number : ours.front().text == theirs.front().text;
}

void take_out(const SampledLines& titles, TextReader& reader, const Header& header, const TextReader& other,
              UnpairedLines unpaired) {
  const auto& layout = reader.layout();
  for (const auto* line : titles) {
    const bool is_above = header.line != nullptr && line < header.line;
    const bool is_below = header.line != nullptr && line > header.line;
    bool is_harmless = false;
    if (is_below) {
      is_harmless = is_part_of_header(line->text, layout.separator);
    } else if (is_empty_row(line->text, layout.separator)) {
      is_harmless = is_above || is_spacer(reader.head(), *line, layout.separator);
    } else {
      is_harmless = is_title(line->text);
    }
    if (!is_harmless && !is_above && may_have_partner(*line, layout, other)) return;
    unpaired.add(reader.side(), line->number, line->text, is_harmless);
    reader.skip_line(*line);
  }
}

}  // namespace

Strings align_heads(TextReader& reference, TextReader& candidate, const CompareOptions& options,
                    ComparedPart& part) {
  const auto headers = possible_headers(reference, candidate);
  const auto [ours, theirs] = most_alike(headers, possible_headers(candidate, reference));
  if (ours.line) pair_columns(reference, ours, candidate, theirs, part);
  // Where both have titles of their own, they are compared like any text.
  auto our_titles = titles_of(reference, ours);
  auto their_titles = titles_of(candidate, theirs);
  remove_common_lines(our_titles, their_titles);
  if ((reference.layout().separator == 0) == (candidate.layout().separator == 0)) {
    if (their_titles.empty()) take_out(our_titles, reference, ours, candidate, {options, part});
    if (our_titles.empty()) take_out(their_titles, candidate, theirs, reference, {options, part});
  }
  return ours.line || headers.empty() || headers.back().is_comment() ? ours.names : headers.back().names;
}

}  // namespace warpmend
