#include "numerics/set_aside.hpp"

#include <algorithm>

#include "util/text.hpp"

namespace warpmend {

void SetAside::add(std::string_view text, std::uint64_t line) {
  constexpr std::size_t most_examples = 20;
  if (++count <= most_examples) examples.push_back({shortened(text, 200), line});
}

SetAside& set_aside(std::vector<SetAside>& all, std::string_view noun, std::string_view reason) {
  const auto known = std::ranges::find(all, reason, &SetAside::reason);
  if (known != all.end()) return *known;
  all.push_back({std::string(noun), std::string(reason)});
  return all.back();
}

}  // namespace warpmend
