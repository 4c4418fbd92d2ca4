#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "util/text.hpp"

namespace warpmend {

/// A report that is made to be passed on. It keeps text apart from markup, and the only way to get the result
/// redacts all the text and then escapes it. So no report can forget to, and no escape can hide a secret.
class SharedDocument {
 public:
  using Escape = std::string (*)(std::string_view text);

  /// For literals in the source, and what warpmend computes.
  void add_markup(std::string_view source);
  void add_text(std::string_view text, Escape escape);
  void add(const SharedDocument& more);
  bool empty() const { return pieces_.empty(); }

  /// Redacted by this process's environment, and of `private_names` too.
  std::string published(const Strings& private_names = {}) const;

 private:
  struct Piece {
    std::string text;
    /// Null for markup.
    Escape escape = nullptr;
  };

  std::vector<Piece> pieces_;
};

}  // namespace warpmend
