#include "edit/source_tokens.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "util/lists.hpp"

namespace warpmend {
namespace {

using TokenKind = SourceToken::Kind;

bool is_decimal_digit(char byte) { return byte >= '0' && byte <= '9'; }

class SourceLexer {
 public:
  explicit SourceLexer(std::string_view source) : source_(source) {}

  std::vector<SourceToken> read() {
    if (source_.starts_with("\xEF\xBB\xBF")) at_ = 3;
    while (at_ < source_.size()) {
      if (!skip_blank()) read_token();
    }
    end_line();
    return std::move(tokens_);
  }

 private:
  char byte(std::size_t place) const { return place < source_.size() ? source_[place] : '\0'; }
  std::size_t after(std::string_view ending, std::size_t from) const {
    const auto found = source_.find(ending, from);
    return found == std::string_view::npos ? source_.size() : found + ending.size();
  }

  /// The size of a backslash with its newline; 0 if there is none at `place`.
  std::size_t splice_at(std::size_t place) const {
    if (byte(place) != '\\') return 0;
    if (byte(place + 1) == '\n') return 2;
    return byte(place + 1) == '\r' && byte(place + 2) == '\n' ? 3 : 0;
  }

  void move_to(std::size_t end) {
    line_ += static_cast<std::uint32_t>(std::ranges::count(source_.substr(at_, end - at_), '\n'));
    at_ = end;
  }

  void take(TokenKind kind, std::size_t end) {
    end = std::min(end, source_.size());
    tokens_.push_back({source_.substr(at_, end - at_), line_, kind});
    starts_line_ = false;
    move_to(end);
  }

  void end_line() {
    if (std::exchange(in_directive_, false)) take(TokenKind::directive_end, at_);
    starts_line_ = true;
  }

  /// Up to and with `closing`, or up to the end of the line.
  std::size_t end_in_line(std::size_t from, char closing) const {
    while (from < source_.size() && source_[from] != '\n') {
      if (source_[from] == closing) return from + 1;
      const bool escapes = source_[from] == '\\' && closing != '\n' && closing != '>';
      from += std::max<std::size_t>(splice_at(from), escapes ? 2 : 1);
    }
    return std::min(from, source_.size());
  }

  bool skip_blank() {
    const auto rest = source_.substr(at_);
    if (rest.front() == '\n') end_line();
    auto end = at_ + splice_at(at_);
    if (std::string_view(" \t\r\n\f\v").find(rest.front()) != std::string_view::npos) end = at_ + 1;
    if (rest.starts_with("//")) end = end_in_line(at_, '\n');
    if (rest.starts_with("/*")) end = after("*/", at_ + 2);
    const bool skips = end > at_;
    move_to(end);
    return skips;
  }

  std::size_t end_of_number() const {
    auto end = at_ + 1;
    while (is_name_byte(byte(end)) || byte(end) == '.' ||
           (byte(end) == '\'' && is_name_byte(byte(end + 1))) ||
           (has(std::array{'+', '-'}, byte(end)) && has(std::array{'e', 'E', 'p', 'P'}, byte(end - 1))))
      ++end;
    return end;
  }

  void read_name() {
    constexpr std::array<std::string_view, 5> raw_prefixes{"R", "LR", "uR", "UR", "u8R"};
    constexpr std::size_t longest_delimiter = 16;
    auto end = at_;
    while (is_name_byte(byte(end))) ++end;
    const auto opening = byte(end) == '"' && has(raw_prefixes, source_.substr(at_, end - at_))
                             ? source_.substr(end + 1, longest_delimiter + 1).find('(')
                             : std::string_view::npos;
    if (opening == std::string_view::npos) {
      take(TokenKind::name, end);
    } else {
      take(TokenKind::string, after(")" + std::string(source_.substr(end + 1, opening)) + "\"", end));
    }
  }

  void read_symbol() {
    constexpr std::array<std::string_view, 23> longer{"<<<", "<<=", ">>=", "...", "::", "->", "++", "--",
                                                      "<<",  "<=",  ">=",  "==",  "!=", "&&", "||", "+=",
                                                      "-=",  "*=",  "/=",  "%=",  "&=", "|=", "^="};
    const auto* found = std::ranges::find_if(
        longer, [&](std::string_view each) { return source_.substr(at_).starts_with(each); });
    take(TokenKind::symbol, at_ + (found == longer.end() ? 1 : found->size()));
  }

  void read_token() {
    const char first = source_[at_];
    if (first == '#' && starts_line_) {
      in_directive_ = true;
      take(TokenKind::directive_start, at_ + 1);
    } else if (first == '<' && in_directive_ && tokens_.back().text == "include") {
      take(TokenKind::header, end_in_line(at_ + 1, '>'));
    } else if (first == '"' || first == '\'') {
      take(first == '"' ? TokenKind::string : TokenKind::character, end_in_line(at_ + 1, first));
    } else if (is_decimal_digit(first) || (first == '.' && is_decimal_digit(byte(at_ + 1)))) {
      take(TokenKind::number, end_of_number());
    } else if (is_name_byte(first)) {
      read_name();
    } else {
      read_symbol();
    }
  }

  std::string_view source_;
  std::size_t at_ = 0;
  std::uint32_t line_ = 1;
  bool starts_line_ = true;
  bool in_directive_ = false;
  std::vector<SourceToken> tokens_;
};

}  // namespace

bool is_name_byte(char byte) {
  return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || is_decimal_digit(byte) ||
         byte == '_' || byte == '$' || static_cast<unsigned char>(byte) >= 0x80;
}

std::vector<SourceToken> source_tokens(std::string_view source) { return SourceLexer(source).read(); }

}  // namespace warpmend
