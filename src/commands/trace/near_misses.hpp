#pragma once

#include "commands/trace/finding_context.hpp"

namespace warpmend {

/// Where there is no NaN: bits that may be one, and the first infinity.
TraceFindings near_misses(const FindingContext& context);

}  // namespace warpmend
