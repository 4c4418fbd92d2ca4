// A culprit is found by halving the length of a prefix of the suspects. If it does not fail alone, it is kept
// and its accomplices are sought before it in the same way. The rest is then searched for further culprits.
#include "commands/bisect/narrowing.hpp"

#include <algorithm>
#include <set>

#include "util/lists.hpp"

namespace warpmend {
namespace {

constexpr std::size_t most_groups = 32;
constexpr std::size_t most_untestable_mixtures = 8;
constexpr std::size_t largest_group = 16;
constexpr int runs_to_see_unsteadiness = 6;

using ProbeWith = std::function<Probe(const Subset&)>;

Subset joined(Subset first, const Subset& second) {
  append(first, second);
  std::ranges::sort(first);
  return first;
}

Subset slice(const Subset& list, std::size_t from, std::size_t to) {
  return {list.begin() + static_cast<std::ptrdiff_t>(from), list.begin() + static_cast<std::ptrdiff_t>(to)};
}

/// Empty when untestable mixtures hide it.
Subset find_group(Subset suspects, const ProbeWith& probe_with, RetryPolicy& retries) {
  const auto whole = probe_with(suspects);
  Subset group;
  while (!suspects.empty()) {
    const auto ask = [&](std::size_t length) {
      return retries.ask(probe_with(joined(slice(suspects, 0, length), group)));
    };
    const auto [last_good, first_bad] = find_boundary({0, suspects.size()}, ask, most_untestable_mixtures);
    group = joined(group, slice(suspects, last_good, first_bad));
    suspects.resize(last_good);
    if (group.size() > largest_group) return {};
    if (retries.ask(probe_with(group)) == Reply::fails) break;
    // Either it has an accomplice, or a pass on the way here was chance.
    retries.check_steady(whole, runs_to_see_unsteadiness);
  }
  for (const auto member : Subset(group)) {
    if (group.size() == 1) break;
    auto fewer = group;
    std::erase(fewer, member);
    const auto probe = probe_with(fewer);
    const auto reply = retries.ask(probe);
    if (reply == Reply::untestable) return {};
    if (reply == Reply::fails) group = fewer;
    if (reply == Reply::passes) retries.rely_on(probe);
  }
  return group;
}

}  // namespace

std::size_t place_after_skips(std::size_t best, std::size_t skips, std::size_t count) {
  // Steps of the golden ratio spread evenly, however many there are.
  return (best + skips * count * 382 / 1000) % count;
}

Boundary find_boundary(Boundary ends, const std::function<Reply(std::size_t)>& ask, std::size_t most_skips) {
  std::set<std::size_t> skipped;
  for (std::size_t in_a_row = 0; skipped.size() < most_skips;) {
    Subset open;
    for (auto place = ends.last_good + 1; place < ends.first_bad; ++place) {
      if (!skipped.contains(place)) open.push_back(place);
    }
    if (open.empty()) break;
    const auto place = open[place_after_skips(open.size() / 2, in_a_row, open.size())];
    const auto reply = ask(place);
    in_a_row = reply == Reply::untestable ? in_a_row + 1 : 0;
    if (reply == Reply::untestable) skipped.insert(place);
    if (reply == Reply::passes) ends.last_good = place;
    if (reply == Reply::fails) ends.first_bad = place;
  }
  return ends;
}

Subset Culprits::all() const {
  Subset members;
  for (const auto& group : groups) members = joined(members, group);
  return members;
}

Subset complement(const Subset& subset, std::size_t count) {
  Subset rest;
  for (std::size_t i = 0; i < count; ++i) {
    if (!std::ranges::binary_search(subset, i)) rest.push_back(i);
  }
  return rest;
}

Culprits find_culprits(std::size_t count, const ProbeWith& probe_with, RetryPolicy& retries) {
  Culprits found;
  const auto ending = [&](CulpritsEnd end) {
    found.end = end;
    return found;
  };
  for (auto rest = complement({}, count);;) {
    if (found.groups.size() == most_groups) return ending(CulpritsEnd::too_many);
    auto group = find_group(rest, probe_with, retries);
    if (group.empty()) return ending(CulpritsEnd::untestable);
    found.groups.push_back(std::move(group));
    rest = complement(found.all(), count);
    const auto reply = retries.ask(probe_with(rest));
    if (reply == Reply::passes) break;
    if (reply == Reply::untestable) return ending(CulpritsEnd::untestable);
    if (retries.ask(probe_with({})) == Reply::fails) return {.end = CulpritsEnd::elsewhere};
  }
  // To break up a group, one member is enough.
  const auto one_of_each = joined(mapped(found.groups, [](const Subset& group) { return group.back(); }), {});
  const bool is_enough = retries.ask(probe_with(complement(one_of_each, count))) == Reply::passes;
  found.to_undo = is_enough ? one_of_each : found.all();
  retries.rely_on(probe_with(complement(found.to_undo, count)));
  return found;
}

}  // namespace warpmend
