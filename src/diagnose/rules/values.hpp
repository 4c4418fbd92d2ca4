#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "util/pattern.hpp"

namespace warpmend {

/// Named pieces of text: what patterns capture, and what conditions and wordings read.
using Values = std::map<std::string, std::string, std::less<>>;

/// Gives a variable's value, or nothing when it is unknown.
using Lookup = std::function<std::string(std::string_view name)>;

/// Stores the named groups that took part. Groups `name_1`, `name_2` are alternatives for `name`.
inline void store_captures(const Pattern& pattern, const Match& match, Values& values) {
  for (const auto& [group, number] : pattern.named_groups()) {
    if (match[number].empty()) continue;
    const auto size = group.size();
    const bool numbered = size > 2 && group[size - 2] == '_' && group.back() >= '0' && group.back() <= '9';
    values[numbered ? group.substr(0, size - 2) : group] = match[number];
  }
}

}  // namespace warpmend
