#pragma once

#include <cstddef>
#include <vector>

#include "os/files.hpp"

namespace warpmend {

/// What a project's folders held at one moment, without the folders that builds generate.
struct Inventory {
  /// Past this many entries in one root, only its own files are listed and its folders count as borrowed.
  static constexpr std::size_t most_entries = 200'000;

  Paths roots;
  Paths folders;
  /// Files and links.
  Paths files;
  /// Folders that a build reads but that are not the project's: environments, toolkits, version control.
  Paths borrowed;

  /// Lists `root` too, unless it lies in a listed folder. A home folder is listed like one that is too large.
  void add_root(const Path& root, const Path& home);
  bool holds(const Path& path) const;
};

/// Whether a folder with these entries is an environment, a toolkit or version control's own.
bool is_borrowed(const Path& folder, const Paths& entries);
/// A CMake or Meson build folder.
bool is_configured_folder(const Path& folder);

}  // namespace warpmend
