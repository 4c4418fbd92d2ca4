#include "commands/trace/access_layout.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace warpmend {
namespace {

constexpr std::array<std::pair<std::uint8_t, Type>, 4> float_types{{{made_as::f64, Type::f64},
                                                                    {made_as::f32, Type::f32},
                                                                    {made_as::f16, Type::f16},
                                                                    {made_as::bf16, Type::bf16}}};
constexpr std::int64_t longest_period = 128;

bool is_float(const PointerAccess& access) { return (access.made & made_as::any_float) != 0; }
bool is_integer(const PointerAccess& access) {
  return !is_float(access) && (access.made & made_as::integer) != 0;
}

/// With constant offsets alone, the structure is as long as they reach.
std::int64_t stride_of(const std::vector<PointerAccess>& accesses) {
  std::int64_t stride = 0;
  std::int64_t reach = 0;
  for (const auto& access : accesses) {
    stride = std::gcd(stride, access.offset.modulus);
    reach = std::max(reach, access.offset.residue + access.bytes);
  }
  return stride != 0 ? stride : reach;
}

std::uint32_t words_of(const PointerAccess& access, std::int64_t stride) {
  std::uint32_t words = 0;
  for (std::int64_t byte = 0; std::cmp_less(byte, access.bytes); ++byte) {
    words |= 1U << static_cast<unsigned>((((access.offset.residue + byte) % stride) + stride) % stride / 4);
  }
  return words;
}

}  // namespace

AccessLayout layout_from(const PointerUse& use) {
  AccessLayout found{.reads = use.escapes || !std::ranges::all_of(use.accesses, &PointerAccess::is_store),
                     .writes = use.escapes || std::ranges::any_of(use.accesses, &PointerAccess::is_store)};
  auto accesses = use.accesses;
  std::erase_if(accesses, [&](const PointerAccess& access) { return access.is_store != found.writes; });
  std::uint8_t made = 0;
  for (const auto& access : accesses) made |= access.made;
  auto type = Type::unknown;
  for (const auto& [bit, each] : float_types) {
    if ((made & bit) != 0) found.layout.hints |= wire::bit_of(each);
    if ((made & made_as::any_float) == bit) type = each;
  }
  if (use.escapes || accesses.empty()) return found;
  if (std::ranges::all_of(accesses, is_integer)) found.layout.type = Type::integer;
  found.layout.computed = std::ranges::all_of(accesses, is_float) && (made & made_as::given) == 0;

  const auto stride = stride_of(accesses);
  const bool has_period = stride % 4 == 0 && stride > 0 && stride <= longest_period;
  std::uint32_t float_words = 0;
  for (const auto& access : has_period ? accesses : std::vector<PointerAccess>()) {
    if (is_float(access)) float_words |= words_of(access, stride);
    if (is_integer(access)) found.integer_words |= words_of(access, stride);
  }
  if (has_period) found.stride = static_cast<std::uint32_t>(stride);
  if (type == Type::unknown) return found;
  // Words that no float is known to be stored in may be padding or integers.
  if (has_period && (float_words & found.integer_words) == 0 && std::popcount(float_words) < stride / 4) {
    found.layout.type = type;
    found.layout.period = static_cast<std::uint8_t>(stride / 4);
    found.layout.float_words = float_words;
  } else if (std::ranges::all_of(accesses, is_float)) {
    found.layout.type = type;
  }
  found.integer_words &= ~float_words;
  return found;
}

}  // namespace warpmend
