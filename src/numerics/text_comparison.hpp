#pragma once

#include "numerics/tally.hpp"
#include "numerics/text_reader.hpp"

namespace warpmend {

/// Line against line: numbers go to `tally`, and words must be equal. Sets `ambiguity` if the result may
/// depend on the decimal mark. Throws Malformed.
ComparedPart compare_texts(TextReader& reference, TextReader& candidate, const CompareOptions& options,
                           Tally& tally, DecimalAmbiguity& ambiguity);

}  // namespace warpmend
