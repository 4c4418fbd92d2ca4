#include "diagnose/log/prefilter.hpp"

#include <algorithm>

#include "util/text.hpp"

namespace warpmend {
namespace {

/// Each literal ends with a zero byte, and each trigger's literals with an empty one.
std::vector<LiteralSearch::Literal> literals_in(std::string_view index) {
  std::vector<LiteralSearch::Literal> literals;
  std::uint32_t trigger = 0;
  while (!index.empty()) {
    const auto literal = index.substr(0, index.find('\0'));
    index.remove_prefix(literal.size() + 1);
    if (literal.empty()) {
      ++trigger;
    } else {
      literals.push_back({literal, trigger});
    }
  }
  return literals;
}

/// The pattern for a search of many lines at once. Its groups go, as several patterns use the same names,
/// and so does a leading anchor, as the lines still have their prefixes.
std::string loosened(std::string_view pattern) {
  static const Pattern named_group(R"(\(\?P<\w+>)");
  if (pattern.starts_with('^')) pattern.remove_prefix(1);
  return "(?m:" + named_group.replace(pattern, [](const Match&) { return "(?:"; }) + ")";
}

}  // namespace

Result<Prefilter> Prefilter::create(const RuleBook& book) {
  Prefilter prefilter(LiteralSearch(literals_in(book.literal_index())));
  prefilter.first_added_ = book.built_in_triggers();
  Strings added;
  for (auto i = prefilter.first_added_; i < book.triggers().size(); ++i) {
    added.push_back(loosened(book.triggers()[i].pattern.expression()));
  }
  if (added.empty()) return prefilter;
  auto all = Pattern::compile(join(added, "|"));
  if (!all) return fail("the added rules' patterns cannot be searched for together: " + all.error().message);
  prefilter.added_ = std::move(*all);
  return prefilter;
}

void Prefilter::find(std::string_view text, const std::vector<char>& wanted,
                     std::vector<Candidate>& found) const {
  found.clear();
  built_in_.find(text, wanted, found);
  if (added_) find_added(text, wanted, found);
  if (!std::ranges::is_sorted(found, {}, &Candidate::at)) std::ranges::stable_sort(found, {}, &Candidate::at);
}

void Prefilter::find_added(std::string_view text, const std::vector<char>& wanted,
                           std::vector<Candidate>& found) const {
  // A line is searched in overlapping pieces, so that one match cannot hide another far along it.
  constexpr std::size_t step = 1024;
  for (std::size_t start = 0; start < text.size();) {
    const auto piece = text.substr(start, 2 * step);
    const auto size = std::min({piece.find('\n'), piece.find('\r'), piece.size()});
    if (added_->found_in(piece.substr(0, size))) {
      const auto middle = static_cast<std::uint32_t>(start + size / 2);
      for (auto trigger = first_added_; trigger < wanted.size(); ++trigger) {
        if (wanted[trigger] != 0) found.push_back({middle, static_cast<std::uint32_t>(trigger)});
      }
    }
    start += size == 2 * step ? step : size + 1;
  }
}

}  // namespace warpmend
