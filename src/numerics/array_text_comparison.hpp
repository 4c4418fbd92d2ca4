#pragma once

#include "numerics/array_reader.hpp"
#include "numerics/tally.hpp"
#include "numerics/text_reader.hpp"

namespace warpmend {

/// The numbers below the text's titles against the array's, row by row. Sets `ambiguity` if the result may
/// depend on the decimal mark. Throws Malformed.
ComparedPart compare_array_with_text(ArrayReader& array, TextReader& text, const CompareOptions& options,
                                     Tally& tally, DecimalAmbiguity& ambiguity);

}  // namespace warpmend
