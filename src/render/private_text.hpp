#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace warpmend {

/// Where two overlap, the earlier here names both.
enum class PrivateKind : std::uint8_t { credentials, secret, home, user, host, address, name };

struct PrivateSpan {
  std::size_t start = 0;
  std::size_t end = 0;
  PrivateKind kind = PrivateKind::secret;
};

/// The parts of a text that are private by their shape, or by the words around them. They may overlap.
std::vector<PrivateSpan> find_private_text(std::string_view text);

/// Whether a variable, option or key of this name holds a secret: HF_TOKEN, --api-key, clientSecret.
bool names_a_secret(std::string_view name);
/// A switch, a reference to a variable, or what was redacted already.
bool is_placeholder(std::string_view value);

}  // namespace warpmend
