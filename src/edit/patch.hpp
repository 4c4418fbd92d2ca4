#pragma once

#include <map>
#include <string>
#include <string_view>

#include "os/files.hpp"

namespace warpmend {

struct EditedFile {
  std::string before;
  std::string after;
};

/// By absolute path.
using EditedFiles = std::map<Path, EditedFile>;

/// A unified diff with paths relative to `base`, for `patch -p1` or `git apply`.
std::string unified_diff(const EditedFiles& files, const Path& base);

/// The folder that a diff's paths should start from: `folder`, or the nearest above it that holds every file.
Path patch_base(const EditedFiles& files, Path folder);

/// One line of shell that makes the edits when run in `folder`, carrying the diff within it.
std::string inline_patch_command(const EditedFiles& files, const Path& folder,
                                 const Environment& environment);

/// Writes the edits. Changes nothing when a file no longer holds what the edit started from.
Result<> apply_edits(const EditedFiles& files);

}  // namespace warpmend
