#pragma once

#include <optional>

#include "catalog/known_faults.hpp"
#include "toolchain/active_toolchain.hpp"

namespace warpmend {

/// Whether the known fault is in these compilers, on this kind of machine.
bool is_bad_pair(const BadPair& pair, const Toolkit& toolkit, const std::optional<HostCompiler>& host,
                 const std::optional<Version>& glibc);

}  // namespace warpmend
