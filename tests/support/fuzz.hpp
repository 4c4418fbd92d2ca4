#pragma once

#include <cstdlib>
#include <string_view>

namespace warpmend {

using FuzzFunction = void (*)(std::string_view input);

bool add_fuzz_target(std::string_view name, FuzzFunction function);

inline void require(bool holds) {
  if (!holds) std::abort();
}

}  // namespace warpmend

/// Starts the function of a target, which gets `input`. Its seeds are in tests/fuzz/seeds/NAME.
#define FUZZ_TARGET(name)                                           \
  void fuzz_##name(std::string_view input);                         \
  const bool has_fuzz_##name = add_fuzz_target(#name, fuzz_##name); \
  void fuzz_##name(std::string_view input)
