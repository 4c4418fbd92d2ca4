#pragma once

#include <array>
#include <string_view>

namespace warpmend {

/// Cuts PTX into words (names, numbers, directives, opcodes with their dots), quoted strings and single
/// marks.
class PtxLexer {
 public:
  explicit PtxLexer(std::string_view text) : rest_(text) {}

  /// Empty at the end.
  std::string_view next() {
    skip_blanks();
    if (rest_.empty()) return rest_;
    std::size_t size = 1;
    if (rest_.front() == '"') {
      size = std::min(rest_.find_first_of("\"\n", 1), rest_.size() - 1) + 1;
    } else if (in_word(rest_.front())) {
      size = word_size();
    }
    const auto token = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return token;
  }

  /// The next character that is no blank or comment; 0 at the end.
  char peek() {
    skip_blanks();
    return rest_.empty() ? '\0' : rest_.front();
  }

  /// For the directives that end with their line instead of a semicolon.
  std::string_view rest_of_line() {
    const auto line = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(line.size());
    return line;
  }

  std::string_view rest() const { return rest_; }

  static bool in_word(char letter) { return word_letters[static_cast<unsigned char>(letter)]; }

 private:
  static constexpr auto word_letters = [] {
    std::array<bool, 256> table{};
    for (const char letter :
         std::string_view("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$%.")) {
      table.at(static_cast<unsigned char>(letter)) = true;
    }
    return table;
  }();

  std::size_t word_size() const {
    std::size_t size = 1;
    while (true) {
      while (size < rest_.size() && in_word(rest_[size])) ++size;
      // As in ld.shared::cta.
      if (!rest_.substr(size).starts_with("::")) return size;
      size += 2;
    }
  }

  void skip_blanks() {
    while (!rest_.empty()) {
      if (static_cast<unsigned char>(rest_.front()) <= ' ') {
        rest_.remove_prefix(1);
      } else if (rest_.starts_with("//")) {
        rest_of_line();
      } else if (rest_.starts_with("/*")) {
        const auto end = rest_.find("*/", 2);
        rest_.remove_prefix(end == std::string_view::npos ? rest_.size() : end + 2);
      } else {
        return;
      }
    }
  }

  std::string_view rest_;
};

}  // namespace warpmend
