#include "sandbox/sandbox_kind.hpp"

#include "util/enums.hpp"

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

std::optional<SandboxKind> sandbox_named(std::string_view id) { return enum_with_id(id, SandboxKind::none); }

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
