#pragma once

#include <string_view>

#include "binary/formats/kernel.hpp"

namespace warpmend {

// All throw Malformed.

/// The target that a cubin names itself. Only a fatbin's entry tells an `f` target from a plain one.
Arch cubin_arch(std::string_view bytes);
ImageContent cubin_content(std::string_view bytes);
/// Nothing when the cubin lacks that kernel.
std::optional<KernelParameters> cubin_parameters(std::string_view bytes, const std::string& symbol);

}  // namespace warpmend
