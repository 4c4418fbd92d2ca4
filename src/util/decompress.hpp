#pragma once

#include <cstdint>
#include <string_view>

#include "util/byte_source.hpp"

namespace warpmend {

/// What becomes of a stream that ends early. The log of a killed job still has much to tell; half a result
/// has not.
enum class IfCutShort : std::uint8_t { give_the_rest, refuse };

/// What `source` holds, unpacked as it is read if `start`, its first bytes, shows gzip or zstd.
ByteSource decompressed(std::string_view start, ByteSource source,
                        IfCutShort if_cut_short = IfCutShort::give_the_rest);

}  // namespace warpmend
