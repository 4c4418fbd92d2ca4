#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "binary/ptx/body.hpp"
#include "binary/ptx/effect.hpp"

namespace warpmend {

enum class Certainty : std::uint8_t {
  /// The values are undefined on every path to where they do harm.
  every_path,
  /// On some path, which may never be taken.
  some_path,
  /// The optimiser has replaced `undefined + x` by NaN, and only that is left to see.
  folded,
};

/// Values that a function reads before it writes them, and that do harm.
struct UnsetUse {
  Certainty certainty = Certainty::every_path;
  /// The registers that are read without having been written.
  std::size_t registers = 0;
  /// Indexes of instructions: the first that works with such a value, and where it does harm.
  std::size_t first_read = 0;
  std::size_t harm = 0;
  Sink sink = Sink::none;
};

/// Throws Malformed for a function too large to analyse.
std::optional<UnsetUse> find_unset_use(const PtxBody& body);

}  // namespace warpmend
