#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "util/result.hpp"

namespace warpmend {

/// Gives the next bytes of an input, valid until it is called again, and none at the end.
using ByteSource = std::function<Result<std::string_view>()>;

/// Fills `start` with enough of the source to tell its kind, and gives the whole source again.
Result<ByteSource> peek(ByteSource source, std::string& start);

bool is_utf16(std::string_view start);
/// The text of `source` in UTF-8 if `start`, its first bytes, shows UTF-16; otherwise `source` itself.
ByteSource as_utf8(std::string_view start, ByteSource source);

}  // namespace warpmend
