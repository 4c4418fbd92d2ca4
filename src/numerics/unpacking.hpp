#pragma once

#include <string_view>

#include "base/byte_source.hpp"

namespace warpmend {

/// Like `decompressed`, but a stream that was cut short is an error: what it lacks could be the difference.
ByteSource unpacked_whole(std::string_view start, ByteSource source);

}  // namespace warpmend
