#pragma once

#include <string_view>

namespace warpmend {

/// What different parties call one kind of processor.
struct ProcessorNames {
  std::string_view in_reports;
  std::string_view in_tables;
  std::string_view compiler_macro;
  std::string_view conda_platform;
};

#ifdef __x86_64__
inline constexpr ProcessorNames own_processor{"x86-64", "x86-64", "__x86_64__", "linux-64"};
#elif defined(__aarch64__)
inline constexpr ProcessorNames own_processor{"AArch64", "aarch64", "__aarch64__", "linux-aarch64"};
#else
inline constexpr ProcessorNames own_processor{"POWER", "ppc64", "__powerpc64__", "linux-ppc64le"};
#endif

}  // namespace warpmend
