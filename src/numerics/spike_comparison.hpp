#pragma once

#include "numerics/result_file.hpp"
#include "numerics/tally.hpp"

namespace warpmend {

/// Matches the spikes of two files, and compares what else they hold. The verdict it sets is that of the
/// spikes alone. Throws Malformed.
ComparedPart compare_spikes(const ResultFile& reference, const ResultFile& candidate,
                            const CompareOptions& options, const NoiseLevel& noise);

}  // namespace warpmend
