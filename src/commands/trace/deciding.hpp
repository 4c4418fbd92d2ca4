// Kernels that turn numbers into integers. A NaN ends there, but the integers are wrong.
#pragma once

#include <cstdint>
#include <string_view>

namespace warpmend {

enum class Deciding : std::uint8_t {
  no,
  /// As `x > 0.5` does, whose result may be an answer or a filter.
  compares,
  /// As an argmax, a sort or a cast does.
  picks,
};

/// By its demangled name.
Deciding deciding_by_name(std::string_view kernel);
/// Whether a function's PTX compares or rounds numbers, and tests none for NaN. Throws Malformed.
bool decides_blindly(std::string_view body);

}  // namespace warpmend
