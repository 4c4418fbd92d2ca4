#pragma once

#include <string_view>

#include "util/text.hpp"

namespace warpmend {

// nvcc does not split text as a shell or GCC does. Each of these gives the arguments that would have the same
// effect on its command line. Single quotes are ordinary characters in both.

/// NVCC_PREPEND_FLAGS or NVCC_APPEND_FLAGS, where double quotes hold a word together but stay in it.
Strings split_nvcc_variable(std::string_view text);
/// An --options-file, where double quotes and backslashes are taken off once more than on the command line.
Strings split_nvcc_options_file(std::string_view text);

}  // namespace warpmend
