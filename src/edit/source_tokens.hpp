#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace warpmend {

/// A token of C, C++ or CUDA, as it stands in the file.
struct SourceToken {
  enum class Kind : std::uint8_t {
    name,
    number,
    string,
    character,
    symbol,
    /// The <name> of an #include.
    header,
    /// The # of a directive, and the empty text at its end.
    directive_start,
    directive_end,
  };

  /// A view into the source.
  std::string_view text;
  std::uint32_t line = 0;
  Kind kind = Kind::symbol;

  bool is_name() const { return kind == Kind::name; }
};

/// Every token but comments. Any text is accepted: a quote that is never closed ends with its line. `>>` is
/// two tokens, since it so often closes two templates.
std::vector<SourceToken> source_tokens(std::string_view source);

bool is_name_byte(char byte);

}  // namespace warpmend
