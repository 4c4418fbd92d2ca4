#include "port/helper_header.hpp"

#include <algorithm>
#include <set>

#include "edit/source_tokens.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

struct HelperPart {
  Strings names;
  std::string text;
  bool is_kept = false;
};

std::vector<HelperPart> parts_of(std::string_view helper) {
  constexpr std::string_view mark = "//:";
  std::vector<HelperPart> parts(1);
  for (const auto line : lines_of(helper)) {
    if (!trim(line).starts_with(mark)) {
      parts.back().text.append(line).push_back('\n');
      continue;
    }
    // A long list of names takes several lines.
    if (!parts.back().text.empty()) parts.emplace_back();
    append(parts.back().names, split(trim(line).substr(mark.size())));
  }
  return parts;
}

}  // namespace

std::string cut_helper(std::string_view helper, const std::function<bool(const std::string&)>& is_used,
                       std::string_view earlier) {
  auto parts = parts_of(helper);
  std::set<std::string_view> used_by_parts;
  const auto is_needed = [&](const std::string& name) {
    return used_by_parts.contains(name) || is_used(name);
  };
  for (bool grew = true; std::exchange(grew, false);) {
    for (auto& [names, text, is_kept] : parts) {
      if (is_kept || (!names.empty() && !contains(earlier, text) && std::ranges::none_of(names, is_needed)))
        continue;
      grew = is_kept = true;
      for (const auto& token : source_tokens(text)) used_by_parts.insert(token.text);
    }
  }
  std::string header;
  for (const auto& part : parts) header += part.is_kept ? part.text : "";
  return std::string(trim(header)) + "\n";
}

}  // namespace warpmend
