#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "os/files.hpp"

namespace warpmend {

struct CacheEntry {
  std::string name;
  std::string type;
  std::string value;
  /// CMake has no help text for it, so it came from -D and the project never declared it.
  bool from_command_line = false;
};

/// A CMakeCache.txt.
class CMakeCache {
 public:
  CMakeCache() = default;
  explicit CMakeCache(std::string_view text);
  /// Empty when the folder has none.
  static CMakeCache in_folder(const Path& build_folder);

  const std::vector<CacheEntry>& entries() const { return entries_; }
  /// Empty when absent.
  std::string value(std::string_view name) const;

 private:
  std::vector<CacheEntry> entries_;
};

}  // namespace warpmend
