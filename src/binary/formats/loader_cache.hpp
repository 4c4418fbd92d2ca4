#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "util/result.hpp"

namespace warpmend {

struct CachedLibrary {
  std::string name;
  std::string path;
};

/// The entries of glibc's /etc/ld.so.cache, in its order of preference.
Result<std::vector<CachedLibrary>> read_loader_cache(std::string_view bytes);

}  // namespace warpmend
