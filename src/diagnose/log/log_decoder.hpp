#pragma once

#include "diagnose/diagnoser.hpp"
#include "diagnose/log/log_cleaner.hpp"

namespace warpmend {

/// Hands `sink` the text of a stored log: unpacked, and in UTF-8 if it was in UTF-16. Legacy code pages pass
/// as they are, since rules read their ASCII. The error reads on from "cannot read build.log: ".
Result<> decode_log(const ByteSource& source, const TextSink& sink);

}  // namespace warpmend
