#pragma once

#include <string_view>

namespace warpmend {

/// What is known of an option. They combine with |.
namespace trait {
/// Who knows it: nvcc, or GCC, Clang and NVHPC.
inline constexpr unsigned nvcc = 1U << 0U;
inline constexpr unsigned host = 1U << 1U;
/// Its value may be the next word, which would otherwise be taken for an input.
inline constexpr unsigned value = 1U << 2U;
/// Its value follows an equals sign.
inline constexpr unsigned joined_value = 1U << 3U;
inline constexpr unsigned names_targets = 1U << 4U;
/// With it, the compiler does not link.
inline constexpr unsigned stops_early = 1U << 5U;
/// It is about the list of headers that a compile writes beside its object.
inline constexpr unsigned lists_headers = 1U << 6U;
inline constexpr unsigned for_linking = 1U << 7U;
}  // namespace trait

struct KnownOption {
  std::string_view name;
  std::string_view long_name;
  unsigned traits = 0;
};

/// By either name. `dialect` is `trait::nvcc` or `trait::host`. Null for an option that is not in the table.
const KnownOption* find_option(std::string_view name, unsigned dialect);

// These go by the form of a name, so they also tell options that are not in the table.
bool is_for_nvcc_only(std::string_view option);
bool is_for_host_only(std::string_view option);

}  // namespace warpmend
