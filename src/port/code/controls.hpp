#pragma once

#include <cstdint>
#include <vector>

#include "port/code/compiled_code.hpp"

namespace warpmend {

/// A statement that decides whether its body runs.
struct CodeControl {
  enum class Kind : std::uint8_t {
    if_true,
    if_false,
    loop,
    choice,
    /// A lambda, or a macro such as FOR_EACH(i, n), about which nothing is known.
    unknown,
  };

  Kind kind = Kind::unknown;
  /// Its first token: for both branches, the `if`.
  std::size_t start = 0;
  /// Of a `for`, all three parts.
  TokenRange condition;
  TokenRange body;

  bool is_branch() const { return kind == Kind::if_true || kind == Kind::if_false; }
  /// A loop's condition runs again only for those who stay in it.
  bool governs(std::size_t token) const {
    return body.holds(token) || (kind == Kind::loop && condition.holds(token));
  }
};

/// Those among `statements`, each before the ones that it holds.
std::vector<CodeControl> controls_in(const CompiledCode& code, TokenRange statements);

/// The statement that holds a token, from just after the last `;` or brace to its own `;`.
TokenRange statement_around(const CompiledCode& code, std::size_t token, TokenRange body);

}  // namespace warpmend
