#pragma once

#include <functional>
#include <string>
#include <vector>

#include "util/path.hpp"
#include "util/result.hpp"

namespace warpmend {

/// A folder that extends data/. It brings its own reader, so that this layer needs no file system.
struct DataFolder {
  Path path;
  Paths tables;
  Paths rule_files;
  std::function<Result<std::string>(const Path& file, std::size_t limit)> read;
};

/// The weakest first.
using DataFolders = std::vector<DataFolder>;

}  // namespace warpmend
