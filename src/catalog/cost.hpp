#pragma once

#include <optional>
#include <string_view>

/// What each kind of fix costs the user. Candidates are tried cheapest first.
namespace warpmend::cost {
inline constexpr int flag = 8;
inline constexpr int edit = 10;
inline constexpr int fewer_gpus = 15;
inline constexpr int port = 18;
inline constexpr int host_compiler = 20;
inline constexpr int slower = 25;
inline constexpr int toolkit = 30;
/// A port whose meaning the user must check.
inline constexpr int doubtful_port = 45;
inline constexpr int lost_feature = 50;
inline constexpr int risky = 70;
inline constexpr int installation = 80;
inline constexpr int guess = 100;

/// Those that a rule's remedy may have.
inline std::optional<int> named(std::string_view name) {
  if (name == "flag") return flag;
  if (name == "edit") return edit;
  if (name == "slower") return slower;
  if (name == "lost-feature") return lost_feature;
  return name == "risky" ? std::optional(risky) : std::nullopt;
}
}  // namespace warpmend::cost
