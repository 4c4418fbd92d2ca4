#include "diagnose/log/prefilter.hpp"

#include <hs.h>

#include <algorithm>
#include <new>

#include "util/text.hpp"

namespace warpmend {
namespace {

struct Search {
  const std::vector<char>& wanted;
  std::vector<Candidate>& found;
};

int on_literal(unsigned trigger, unsigned long long /*from*/, unsigned long long to, unsigned /*flags*/,
               void* context) {
  auto& search = *static_cast<Search*>(context);
  if (search.wanted[trigger] != 0) search.found.push_back({static_cast<std::uint32_t>(to - 1), trigger});
  return 0;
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
  Prefilter prefilter;
  hs_database_t* database = nullptr;
  const auto bytes = book.literal_database();
  if (hs_deserialize_database(bytes.data(), bytes.size(), &database) != HS_SUCCESS) {
    return fail("cannot search logs: this processor lacks the vector instructions that Vectorscan needs");
  }
  prefilter.database_.reset(database, hs_free_database);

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

Prefilter::Scratch Prefilter::make_scratch() const {
  hs_scratch_t* scratch = nullptr;
  if (hs_alloc_scratch(database_.get(), &scratch) != HS_SUCCESS) throw std::bad_alloc();
  return {scratch, hs_free_scratch};
}

void Prefilter::find(std::string_view text, const std::vector<char>& wanted, const Scratch& scratch,
                     std::vector<Candidate>& found) const {
  found.clear();
  if (text.empty()) return;
  Search search{wanted, found};
  hs_scan(database_.get(), text.data(), static_cast<unsigned>(text.size()), 0, scratch.get(), on_literal,
          &search);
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
