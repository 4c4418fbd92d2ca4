#include "numerics/column_names.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

/// The case of a symbol is part of its meaning: t and T, mV and MV, meV and MeV.
bool is_symbol(std::string_view word) {
  static const Pattern symbol(
      "[A-Za-z]{1,2}|[a-z][a-zA-Z][A-Z]|[a-z][A-Z][a-z]|[A-Z][a-z][A-Z]|[A-Z][A-Z][a-z]");
  return symbol.matches_whole(word);
}

/// A name's words, without the blanks, underscores, hyphens and brackets between them.
std::string words_of(std::string_view name, bool keeps_symbols) {
  static const Pattern joint(R"(([A-Za-z])[-.]([A-Za-z])|\xc2\xa0|\xef\xbc[\x88\x89])");
  static const Pattern word("[A-Za-z]+");
  const auto spaced =
      joint.replace(name, [](const Match& match) { return format("{} {}", match[1], match[2]); });
  return word.replace(join(split(spaced, " \t_()[]"), " "), [&](const Match& match) {
    return keeps_symbols && is_symbol(match[0]) ? std::string(match[0]) : lower(match[0]);
  });
}

/// The keys that only one name has, each with that name's place.
std::map<std::string, std::uint32_t> unique_keys(const Strings& names, bool keeps_symbols) {
  std::map<std::string, std::uint32_t> places;
  for (std::uint32_t i = 0; i < names.size(); ++i) {
    const auto [entry, is_new] = places.emplace(words_of(names[i], keeps_symbols), i);
    if (!is_new) entry->second = no_column;
  }
  std::erase_if(places, [](const auto& entry) { return entry.first.empty() || entry.second == no_column; });
  return places;
}

/// Whether the whole header was written in another case, which says nothing about any one symbol.
bool is_all_respelled(const Strings& reference, const Strings& candidate) {
  const std::set<std::string_view> ours(reference.begin(), reference.end());
  const auto has_case = [](const std::string& name) { return lower(name) != upper(name); };
  return std::ranges::count_if(candidate, has_case) > 1 &&
         std::ranges::none_of(candidate,
                              [&](const auto& name) { return has_case(name) && ours.contains(name); });
}

}  // namespace

std::vector<std::uint32_t> pair_column_names(const Strings& reference, const Strings& candidate) {
  std::multimap<std::string_view, std::uint32_t> free;
  for (std::uint32_t i = 0; i < reference.size(); ++i) free.emplace(reference[i], i);
  auto places = mapped(candidate, [&](std::string_view name) {
    const auto [first, last] = free.equal_range(name);
    return first == last ? no_column : free.extract(first).mapped();
  });
  if (free.empty() || !has(places, no_column)) return places;
  // Names that are equal have equal keys, so a key that is unique on both sides cannot take a paired column.
  const auto pair_by_words = [&](bool keeps_symbols) {
    const auto ours = unique_keys(reference, keeps_symbols);
    for (const auto& [key, column] : unique_keys(candidate, keeps_symbols)) {
      if (const auto partner = ours.find(key); partner != ours.end()) places[column] = partner->second;
    }
  };
  pair_by_words(true);
  if (is_all_respelled(reference, candidate)) pair_by_words(false);
  return places;
}

void report_column_pairs(const Strings& reference, const Strings& candidate,
                         const std::vector<std::uint32_t>& places, ComparedPart& part) {
  const auto quoted = [](std::string_view name) { return format("\"{}\"", shortened(name, 60)); };
  std::vector<bool> is_paired(reference.size());
  Strings respelled;
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (places[i] == no_column) {
      part.shape.add(format("column {} is only in the candidate", quoted(candidate[i])));
      continue;
    }
    is_paired[places[i]] = true;
    if (reference[places[i]] != candidate[i])
      respelled.push_back(format("{} with {}", quoted(reference[places[i]]), quoted(candidate[i])));
  }
  for (std::size_t i = 0; i < reference.size(); ++i) {
    if (!is_paired[i]) part.shape.add(format("column {} is only in the reference", quoted(reference[i])));
  }
  if (!respelled.empty()) part.notes.push_back(format("Paired column {}.", list_in_words(respelled, 8)));
}

}  // namespace warpmend
