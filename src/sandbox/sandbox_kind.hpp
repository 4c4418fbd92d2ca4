#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace warpmend {

/// How a trial is kept from the user's files.
enum class SandboxKind : std::uint8_t { overlay, ptrace, landlock, none };

/// Best first.
inline constexpr std::array sandbox_kinds{SandboxKind::overlay, SandboxKind::ptrace, SandboxKind::landlock,
                                          SandboxKind::none};

std::string_view id_of(SandboxKind kind);
std::optional<SandboxKind> sandbox_named(std::string_view id);
/// "in an overlay sandbox", to follow "Trials ran".
std::string_view sandbox_in_words(SandboxKind kind);

}  // namespace warpmend
