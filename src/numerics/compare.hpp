#pragma once

#include "numerics/comparison.hpp"
#include "util/result.hpp"

namespace warpmend {

/// The comparison engine: two files or two folders in, a verdict with its findings out. Memory does not grow
/// with the files, except for spikes. An error means that an input cannot be read or is ambiguous.
Result<Comparison> compare_results(const Path& reference, const Path& candidate,
                                   const CompareOptions& options);

/// One line on how a part differs: "3 of 1000 values are beyond the tolerance, the worst at [7]".
std::string difference_in_words(const ComparedPart& part);

}  // namespace warpmend
