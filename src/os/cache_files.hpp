#pragma once

#include <string>

#include "os/files.hpp"

namespace warpmend {

/// Where this user's cached files go. It is not absolute when the environment names no home.
Path cache_folder(const Environment& environment);
/// A file's real path, size and time, which change when it is replaced.
std::string stamp_of(const Path& file);
/// Whether `file` was written, replaced or given other permissions after `other` was written.
bool changed_after(const Path& file, const Path& other);
/// Keeps `drop_if_unused` away for another month.
void mark_as_used(const Path& entry);
/// Removes a file or folder that was neither written nor marked for 30 days.
void drop_if_unused(const Path& entry);

}  // namespace warpmend
