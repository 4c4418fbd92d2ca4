#pragma once

#include "numerics/array_reader.hpp"
#include "numerics/tally.hpp"

namespace warpmend {

/// Two arrays of one shape and order that hold records or strings. Fields are paired by name; their numbers
/// go to `tally`, and the rest must be equal. Throws Malformed.
void compare_records(ArrayReader& reference, ArrayReader& candidate, Tally& tally, ComparedPart& part);

}  // namespace warpmend
