#include "util/version.hpp"

#include <algorithm>

#include "util/lists.hpp"
#include "util/text.hpp"

namespace warpmend {

Version::Version(std::initializer_list<int> parts)
    : parts_(parts), text_(join(mapped(parts, [](int part) { return std::to_string(part); }), ".")) {}

std::optional<Version> Version::parse(std::string_view text) {
  const auto pieces = split(text, ".");
  if (pieces.empty() || join(pieces, ".") != text) return std::nullopt;
  Version version;
  for (const auto& piece : pieces) {
    const auto number = parse_int(piece);
    if (!number || piece.starts_with('-')) return std::nullopt;
    version.parts_.push_back(*number);
  }
  version.text_ = text;
  return version;
}

bool Version::starts_with(const Version& prefix) const {
  for (std::size_t i = 0; i < prefix.size(); ++i) {
    if (part(i) != prefix.part(i)) return false;
  }
  return true;
}

std::strong_ordering Version::operator<=>(const Version& other) const {
  for (std::size_t i = 0; i < std::max(size(), other.size()); ++i) {
    if (part(i) != other.part(i)) return part(i) <=> other.part(i);
  }
  return std::strong_ordering::equal;
}

}  // namespace warpmend
