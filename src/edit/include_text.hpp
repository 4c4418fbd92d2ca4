#pragma once

#include <string>
#include <string_view>

namespace warpmend {

/// `source` with `#include <header>` where its author would put it: after the includes at the top, inside the
/// include guard, and under no other condition.
std::string add_include(std::string_view source, std::string_view header);

/// The offset at which `add_include` puts it.
std::size_t top_of_includes(std::string_view source);

/// stdio.h for cstdio. Any other header stays as it is.
std::string c_header_for(std::string_view header);

}  // namespace warpmend
