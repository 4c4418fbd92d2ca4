#pragma once

#include <optional>
#include <stdexcept>
#include <string_view>

namespace warpmend {

/// Follows a switch that has a case for each value of its enum. With no default, the compiler names any
/// switch that a new value is missing from.
[[noreturn]] inline void unreachable() {
  throw std::out_of_range("an enum has a value that it does not name");
}

/// The value up to `last` that `id_of` gives this id.
template <typename Enum>
std::optional<Enum> enum_with_id(std::string_view id, Enum last) {
  for (int number = 0; number <= static_cast<int>(last); ++number) {
    if (id_of(static_cast<Enum>(number)) == id) return static_cast<Enum>(number);
  }
  return std::nullopt;
}

}  // namespace warpmend
