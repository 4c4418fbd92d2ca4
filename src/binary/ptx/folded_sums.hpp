#pragma once

#include <optional>

#include "binary/ptx/module.hpp"
#include "binary/ptx/unset_values.hpp"

namespace warpmend {

/// Where the optimiser sees `undefined + x` outright, as in an unrolled loop, it writes a NaN and no register
/// is left unwritten. This finds such a NaN where no programmer would have put one.
std::optional<UnsetUse> find_folded_sum(const PtxFunction& function, const PtxBody& body);

}  // namespace warpmend
