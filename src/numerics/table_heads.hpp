#pragma once

#include "numerics/text_reader.hpp"

namespace warpmend {

/// Prepares two readers so that their values line up: pairs the columns by their headers, and takes out the
/// lines above the values that only one has. Says in `part` what it did and found. Returns the names of the
/// columns, if any.
Strings align_heads(TextReader& reference, TextReader& candidate, const CompareOptions& options,
                    ComparedPart& part);

}  // namespace warpmend
