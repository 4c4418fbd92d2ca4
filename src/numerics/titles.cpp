#include "numerics/titles.hpp"

#include <algorithm>
#include <map>

#include "numerics/tokens.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

std::string without(const Pattern& pattern, std::string_view text) {
  return pattern.replace(text, [](const Match&) { return " "; });
}

/// In a table with commas, "---,---" is a row of missing values.
bool is_ruler(std::string_view line) {
  static const Pattern ruler(R"([-=_+:| \t]*(?:---|===|___)[-=_+:| \t]*)");
  return ruler.matches_whole(line);
}

bool is_unit(std::string_view cell) {
  static const std::string unit =
      R"((?:(?:[fpnumcdkMG]|\xc2?\xb5|\xce\xbc)?(?:[mgsAKNJWCVSLlBM]|mol|Hz|Pa|eV|rad|bar|Wh|[Oo]hm)|[pnum][FT])"
      R"(|min|h|d|deg|\xc2?\xb0C?|\xc3\x85|%|ppm|a\.u\.)(?:\^?-?\d)?)";
  static const Pattern units(format(R"([(\[]?(?:1/)?{0}(?:[/*. ]{0})*[)\]]?)", unit));
  return units.matches_whole(cell);
}

std::vector<std::string_view> filled_cells(std::string_view line, char separator) {
  auto cells = cells_of(line, separator);
  std::erase(cells, "");
  return cells;
}

std::string words_of(const SampledLine& line) {
  ValueTokens tokens;
  add_text_tokens(line.text, DecimalMark::point, 0, tokens);
  return join(mapped(tokens, [](const ValueToken& token) { return std::string(token.text); }), " ");
}

}  // namespace

bool tells_outcome(std::string_view text) {
  static const Pattern name_of_measure(
      R"((?i)\b(?:abs|absolute|rel|relative|max|mean|rms|std|standard|l[12])[ _]err(?:ors?)?\b)");
  // Anywhere in a word, for cudaErrorUnknown and CHECK_FAILED.
  static const Pattern stem(
      "(?i)error|fail|abort|crash|fatal|panic|exception|assert|warning|illegal|invalid|mismatch|misalign|"
      "corrupt|overflow|underflow|diverg|converged|nonconverg|segfault|segv|traceback|backtrace|timeout|"
      "denied|refused|rejected|violat|deadlock|terminate|terminating|interrupt|cancel|preempt|exceed|exhaust|"
      "truncat|explod|missing|outofmemory|successful|succeeded|in(?:correct|complete|sufficient|consistent)|"
      "un(?:able|available|caught|defined|expected|handled|initiali|known|reachable|recover|resolved|"
      "specified|stable|supported)");
  static const Pattern word(
      R"((?i)\b(?:err|warn|fault(?:s|y|ed)?|kill(?:ed|ing)?|oom|oops|alert|bad|wrong|broken?|bug|garbage|)"
      R"(dead|died|dying|hang(?:s|ing|up)?|hung|stuck|stall(?:ed)?|stop(?:ped|ping)?|halt(?:ed)?|)"
      R"(exit(?:ed|ing)?|quit(?:ting)?|trap|dumped|lost|leak(?:s|ed)?|hazard|skip(?:ped|ping)?|retry(?:ing)?|)"
      R"(fall(?:ing )?back|g[ai]v(?:e|ing) up|bl[eo]w(?:n|ing)?[ -]?up|timed out|time limit|out of|by zero|)"
      R"(too \w+|critical|severe|detected|caught|received signal|sig(?:abrt|bus|fpe|ill|int|kill|term)|)"
      R"(singular|differs?|not|cannot|never|no \w+|\w+n't|pass(?:ed|es)?|ok|success|correct|verified|done|true|false|)"
      R"(non-?finite|nans?|infs?|na|n/a|n\.a|nat|null|nil|none|undef)\b)");
  // German, French, Spanish, Portuguese, Russian, Chinese and Japanese.
  static const Pattern translated(
      R"((?i)fehl|abgebrochen|abbruch|get.{1,2}tet|erreur|chec\b|chou.{1,2}\b|abandon|processus arr|fall[oi]|)"
      R"(violaci|terminado|falh|\berro\b|шибк|错误|失败|失敗|エラー)");
  // As in #DIV/0!, a Fortran field that overflowed, or a shout.
  static const Pattern sign(R"(#[A-Z/0]+[!?]|\?\?|(?:^|[,;])\*{3,}(?:$|[,;])|![\s,;]*$)");
  const auto rest = without(name_of_measure, text);
  return stem.found_in(rest) || word.found_in(rest) || translated.found_in(rest) || sign.found_in(rest);
}

bool is_title(std::string_view line) {
  // Digits that are no result: a date, a version, and the powers in m^2 and 1/s.
  static const Pattern label(
      R"(\b\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:?\d\d)?)?\b|)"
      R"((?i:\bversion):? *\d[\d.]*|[a-zA-Z]\^-?\d\b|\b1/[a-zA-Z])");
  // It takes the rest of the digits, such as 0x7ffe and 1e999, for numbers.
  static const Pattern digits(R"((?:^|[^\w.])\.?\d)");
  static const Pattern letter(R"([a-zA-Z\x80-\xff])");
  if (is_ruler(line)) return true;
  if (contains(line, {"\0", 1})) return false;
  ValueTokens tokens;
  const auto rest = without(label, line);
  add_text_tokens(rest, DecimalMark::point, 0, tokens);
  const auto is_result = [](const ValueToken& token) {
    return token.is_number || digits.found_in(token.text) || tells_outcome(token.text);
  };
  return (is_comment_line(line) || letter.found_in(line)) && std::ranges::none_of(tokens, is_result) &&
         !tells_outcome(line);
}

bool is_part_of_header(std::string_view line, char separator) {
  auto cells = filled_cells(line, separator);
  std::erase(cells, "-");
  return is_ruler(line) || (!cells.empty() && std::ranges::all_of(cells, is_unit) && !tells_outcome(line));
}

bool is_spacer(std::span<const SampledLine> head, const SampledLine& empty_row, char separator) {
  const auto at = static_cast<std::size_t>(&empty_row - head.data());
  const auto has_words = [&](const SampledLine& line) {
    return !is_comment_line(line.text) && !is_empty_row(line.text, separator);
  };
  if (std::ranges::any_of(head.subspan(at), has_words)) return true;
  return at > 0 && separator != 0 && separator != ' ' && has_words(head[at - 1]) &&
         filled_cells(head[at - 1].text, separator).size() == 1;
}

void remove_common_lines(SampledLines& ours, SampledLines& theirs) {
  std::multimap<std::string, const SampledLine**> unpaired;
  for (auto& line : theirs) unpaired.emplace(words_of(*line), &line);
  for (auto& line : ours) {
    const auto [first, last] = unpaired.equal_range(words_of(*line));
    if (first != last) line = *unpaired.extract(first).mapped() = nullptr;
  }
  std::erase(ours, nullptr);
  std::erase(theirs, nullptr);
}

void UnpairedLines::add(std::string_view side, std::uint64_t number, std::string_view text,
                        bool is_harmless) {
  if (is_harmless && allows_titles_) {
    set_aside(part_.set_aside, "line", format("of titles or comments that only the {} has", side))
        .add(text, number);
  } else {
    part_.text.add(
        format("line {} of the {}: \"{}\" against nothing", number, side, shortened(trim(text), 80)));
  }
}

}  // namespace warpmend
