#include "sandbox/sandbox_kind.hpp"

namespace warpmend {

std::string_view id_of(SandboxKind kind) {
  switch (kind) {
    case SandboxKind::overlay: return "overlay";
    case SandboxKind::ptrace: return "ptrace";
    case SandboxKind::landlock: return "landlock";
    case SandboxKind::none: break;
  }
  return "none";
}

std::optional<SandboxKind> sandbox_named(std::string_view id) {
  for (const auto kind : sandbox_kinds) {
    if (id_of(kind) == id) return kind;
  }
  return std::nullopt;
}

std::string_view sandbox_in_words(SandboxKind kind) {
  switch (kind) {
    case SandboxKind::overlay: return "in an overlay sandbox";
    case SandboxKind::ptrace: return "in a ptrace sandbox";
    case SandboxKind::landlock: return "in a copy under Landlock";
    case SandboxKind::none: break;
  }
  return "in a copy, with no sandbox";
}

}  // namespace warpmend
