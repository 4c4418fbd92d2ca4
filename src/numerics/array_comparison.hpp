#pragma once

#include <functional>

#include "numerics/array_reader.hpp"
#include "numerics/tally.hpp"

namespace warpmend {

// These throw Malformed.

ComparedPart compare_arrays(ArrayReader& reference, ArrayReader& candidate, Tally& tally);

/// Fills its argument, except at the end, and returns how many it set.
using BatchSource = std::function<std::size_t(std::span<Number>)>;

BatchSource batches_of(ArrayReader& array);
/// Compares two lists of numbers to their ends. `shaped` names their places.
void tally_pairs(const BatchSource& reference, const BatchSource& candidate, const ArrayReader& shaped,
                 Tally& tally, ComparedPart& part);

}  // namespace warpmend
