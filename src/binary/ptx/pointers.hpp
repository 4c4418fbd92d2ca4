#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "binary/formats/kernel.hpp"
#include "binary/ptx/module.hpp"
#include "binary/ptx/values.hpp"

namespace warpmend {

/// One scalar that is loaded or stored through a pointer.
struct PointerAccess {
  bool is_store = false;
  /// Bits of `made_as`.
  std::uint8_t made = 0;
  std::uint32_t bytes = 0;
  Congruence offset;
};

/// What a kernel does with one pointer.
struct PointerUse {
  enum class Source : std::uint8_t {
    parameter,
    /// Any part of that parameter, which is indexed at run time or passed by address.
    whole_parameter,
    variable,
    /// Loaded from global memory.
    memory,
  };

  Source source = Source::parameter;
  std::uint32_t parameter = 0;
  /// Bytes into the parameter.
  std::uint32_t offset = 0;
  std::string variable;
  /// It is stored or passed on, so that `accesses` may not be all.
  bool escapes = false;
  std::vector<PointerAccess> accesses;
};

// Both throw Malformed.

KernelParameters ptx_parameters(const PtxFunction& kernel);
/// Nothing when it has too many pointers to follow.
std::optional<std::vector<PointerUse>> pointer_uses(const PtxFunction& kernel);

}  // namespace warpmend
