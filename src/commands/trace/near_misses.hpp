#pragma once

#include "commands/trace/witness.hpp"

namespace warpmend {

/// Where there is no NaN: bits that may be one, and the first infinity.
TraceFindings near_misses(const Witness& witness);

}  // namespace warpmend
