#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "util/text.hpp"

namespace warpmend {

// A helper is a header that a port adds to the project. Each line "//: NAME..." starts a part that defines
// those names. The text before the first, and after a "//:" without names, is always kept.

/// The header with only the parts that are used, or that those use, or that `earlier` has already.
std::string cut_helper(std::string_view helper, const std::function<bool(const std::string&)>& is_used,
                       std::string_view earlier);

}  // namespace warpmend
