#include "project/cmake/cmake_cache.hpp"

#include <algorithm>

#include "util/pattern.hpp"
#include "util/text.hpp"

namespace warpmend {

CMakeCache::CMakeCache(std::string_view text) {
  static const Pattern entry(R"re(^(?:"([^"]+)"|([^#/:=][^:=]*)):([A-Z]+)=(.*?)\r?$)re");
  std::string_view help;
  for (const auto line : lines_of(text)) {
    if (const auto match = entry.find(line)) {
      auto value = (*match)[4];
      // CMake quotes a value to protect a space at its end.
      if (value.size() > 1 && value.starts_with('\'') && value.ends_with('\''))
        value = value.substr(1, value.size() - 2);
      entries_.push_back({std::string((*match)[1]).append((*match)[2]), std::string((*match)[3]),
                          std::string(value), help.starts_with("//No help, variable specified")});
    }
    help = line;
  }
}

CMakeCache CMakeCache::in_folder(const Path& build_folder) {
  return CMakeCache(build_folder.empty() ? "" : read_file(build_folder / "CMakeCache.txt").value_or(""));
}

std::string CMakeCache::value(std::string_view name) const {
  const auto found = std::ranges::find(entries_, name, &CacheEntry::name);
  return found == entries_.end() ? "" : found->value;
}

}  // namespace warpmend
