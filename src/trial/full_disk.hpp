#pragma once

#include <string>
#include <string_view>

namespace warpmend {

/// The first line of a log that says that a disk is full. Empty when none does.
std::string full_disk_line(std::string_view log);

}  // namespace warpmend
