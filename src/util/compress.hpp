#pragma once

#include <string>
#include <string_view>

namespace warpmend {

/// What `gzip | base64 -w0` would print.
std::string gzipped_as_base64(std::string_view bytes);

}  // namespace warpmend
