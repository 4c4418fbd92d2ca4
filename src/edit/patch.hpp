#pragma once

#include <map>
#include <string>
#include <string_view>

#include "os/files.hpp"

namespace warpmend {

struct EditedFile {
  std::string before;
  std::string after;
  bool is_new = false;
};

/// By absolute path.
using EditedFiles = std::map<Path, EditedFile>;

/// A unified diff with paths relative to `base`, for `patch -p1` or `git apply`.
std::string unified_diff(const EditedFiles& files, const Path& base);

/// The folder that a diff's paths should start from: `folder`, or the nearest above it that holds every file.
Path patch_base(const EditedFiles& files, Path folder);

/// The number in `after` of a line of `before`, or of what took its place.
std::size_t moved_line(std::string_view before, std::string_view after, std::size_t line);

/// The command that applies their diff, from its input, when run in `folder`.
std::string patch_command(const EditedFiles& files, const Path& folder, const Environment& environment);

/// One line of shell that makes the edits when run in `folder`, carrying the diff within it.
std::string inline_patch_command(const EditedFiles& files, const Path& folder,
                                 const Environment& environment);

/// Writes the edits. Changes nothing when a file no longer holds what the edit started from.
Result<> apply_edits(const EditedFiles& files);

}  // namespace warpmend
