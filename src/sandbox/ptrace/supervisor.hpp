#pragma once

#include <string_view>

#include "util/result.hpp"
#include "util/text.hpp"

namespace warpmend {

/// warpmend starts itself with this option and then: the layer's two folders, the shared folders, "--", the
/// folder to start in, and the command.
inline constexpr std::string_view supervisor_option = "--redirect-files";

/// Runs the command and all its descendants on a `FileLayer`, and ends as the command does. Takes what
/// follows the option.
Result<int> supervise_command(const Strings& arguments);

}  // namespace warpmend
