#pragma once

#include <cstdint>
#include <functional>

#include "os/files.hpp"

namespace warpmend {

/// 0 for anything but a readable regular file.
std::uintmax_t size_of_file(const Path& file);
/// Keeps the permissions, plus the owner's right to write, and the modification time.
Result<> copy_with_time(const Path& from, const Path& to);
/// Makes a file older than anything that it could be built from.
void backdate(const Path& file);

/// A file that is written piece by piece. It is closed with the last copy of the function.
Result<std::function<bool(std::string_view)>> open_for_writing(const Path& file);

Result<> make_link(const Path& target, const Path& link);
/// As it is stored; empty for anything but a link.
Path link_target(const Path& link);

}  // namespace warpmend
