#pragma once

#include <cstdint>

#include "binary/ptx/pointers.hpp"
#include "commands/trace/number_type.hpp"

namespace warpmend {

/// What a kernel's loads and stores show of the memory behind a pointer. Stores count where there are any.
struct AccessLayout {
  bool reads = false;
  bool writes = false;
  /// Its type is unknown where they disagree or do not say.
  wire::Layout layout;
  /// The distance between the structures that it steps through; 0 when that does not show.
  std::uint32_t stride = 0;
  /// By words of the stride, where integers are stored.
  std::uint32_t integer_words = 0;
};

AccessLayout layout_from(const PointerUse& use);

}  // namespace warpmend
