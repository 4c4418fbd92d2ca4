#pragma once

#include <functional>
#include <string>

#include "binary/formats/binary_file.hpp"
#include "os/files.hpp"

namespace warpmend {

/// A file met on the way.
struct MetFile {
  std::string path;
  /// It is a member of a ZIP, so `path` is not on disk.
  bool is_packed = false;
  /// Lasts only for the call.
  Result<BinaryFile> file;
};

/// Each regular file below `folder` once, under its real name where it has one there. Links are followed.
Paths files_below(const Path& folder);

/// Hands `meet` the binary at `path`, or each binary in it when it is a ZIP or a thin archive. What is no
/// binary is an error only when the user named it.
void walk_file(const Path& path, bool was_named, const Environment& environment,
               const std::function<void(const MetFile&)>& meet);

}  // namespace warpmend
