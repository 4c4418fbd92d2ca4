#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "os/files.hpp"

namespace warpmend {

enum class FileOrigin : std::uint8_t {
  /// A source, a script or data.
  other,
  /// Compiled, with nothing to show from what: perhaps a vendor's library.
  unknown_binary,
  compiled_here,
};

/// Tells what earlier builds made from what a project only carries. Names mislead, as a mesh may be bunny.obj
/// and a vendor's library libk.a, so it goes by the sources that a binary itself names.
class ProductFinder {
 public:
  /// The files of one project or folder.
  explicit ProductFinder(const Paths& files);

  FileOrigin origin_of(const Path& file) const;

 private:
  bool has_stem_of(const Path& file) const;
  bool names_our_sources(const Path& binary) const;

  std::set<std::string> source_names_;
  std::set<std::string> source_stems_;
};

}  // namespace warpmend
