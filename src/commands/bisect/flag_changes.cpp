#include "commands/bisect/flag_changes.hpp"

#include <algorithm>

#include "trial/compiler_override.hpp"
#include "util/lists.hpp"
#include "util/pattern.hpp"

namespace warpmend {
namespace {

/// "-O" for -O2, "-Xptxas -O" for -Xptxas=-O3, "-ffast-math" for -fno-fast-math, "-DN" for -DN=4.
std::string what_it_sets(const Strings& option) {
  static const Pattern form(R"(^(-X\w+)?[= ]?(?:(-O).*|(-[fmW])(?:no-)?([^=]*).*|([^=]*).*)$)");
  const auto text = join(option, " ");
  const auto match = form.find(text);
  return match ? join({match->begin() + 1, match->end()}, " ") : text;
}

}  // namespace

FlagChanges::FlagChanges(Strings good, Strings bad) : good_(std::move(good)), bad_(std::move(bad)) {
  for (const auto& option : flag_groups(bad_)) options_.push_back({.bad = option});
  const auto take_partner = [&](const Strings& option, auto likeness) {
    const auto partner = std::ranges::find_if(options_, [&](const FlagChange& each) {
      return each.good.empty() && likeness(each.bad) == likeness(option);
    });
    if (partner != options_.end()) partner->good = option;
    return partner != options_.end();
  };
  std::vector<Strings> unmatched;
  for (const auto& option : flag_groups(good_)) {
    if (!take_partner(option, std::identity())) unmatched.push_back(option);
  }
  for (const auto& option : unmatched) {
    if (!take_partner(option, what_it_sets)) options_.push_back({.good = option});
  }
  for (std::size_t i = 0; i < options_.size(); ++i) {
    if (options_[i].good != options_[i].bad) changed_.push_back(i);
  }
}

Strings FlagChanges::flags_with(const Subset& changes) const {
  if (changes.empty()) return good_;
  if (changes.size() == size()) return bad_;
  const auto taken = mapped(changes, [&](std::size_t number) { return changed_[number]; });
  Strings flags;
  for (std::size_t i = 0; i < options_.size(); ++i)
    append(flags, has(taken, i) ? options_[i].bad : options_[i].good);
  return flags;
}

}  // namespace warpmend
