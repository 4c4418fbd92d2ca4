#pragma once

#include <string_view>
#include <vector>

namespace warpmend {

inline constexpr std::string_view archive_signature = "!<arch>\n";
inline constexpr std::string_view thin_archive_signature = "!<thin>\n";

struct ArchiveMember {
  std::string_view name;
  /// Empty in a thin archive, where `name` is the path of a file beside it.
  std::string_view bytes;
};

/// The members of a .a or .lib in GNU, BSD or Microsoft form, without its indexes. Throws Malformed.
std::vector<ArchiveMember> archive_members(std::string_view bytes);

}  // namespace warpmend
