#include "util/shell_quote.hpp"

#include <algorithm>

#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

bool is_plain(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
         contains("_-+=/.,:@%", {&c, 1});
}

std::string single_quoted(std::string_view text) { return "'" + replace_all(text, "'", R"('\'')") + "'"; }

}  // namespace

std::string printf_escaped(std::string_view text) {
  // Leaving the two out could join stray bytes into a character.
  const auto spaced = replace_all(replace_all(text, "\t", " "), "\r", " ");
  const bool keep_unicode = printable(spaced) == spaced;
  std::string result;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (const auto named = std::string_view("\\\t\r\n").find(c); named != std::string_view::npos) {
      result += {'\\', std::string_view("\\trn")[named]};
    } else if (byte < 0x20 || byte == 0x7F || (byte > 0x7F && !keep_unicode)) {
      result += format("\\0{:03o}", byte);
    } else {
      result += c;
    }
  }
  return result;
}

std::string shell_quote(std::string_view word) {
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  if (printable(word) == word) return single_quoted(word);
  // Command substitution drops final newlines, so only those are written as they are.
  const auto body = word.substr(0, word.find_last_not_of('\n') + 1);
  const auto newlines = word.substr(body.size());
  return "\"$(printf %b " + single_quoted(printf_escaped(body)) + ")\"" +
         (newlines.empty() ? "" : single_quoted(newlines));
}

std::string shell_join(const Strings& arguments) {
  auto words = mapped(arguments, shell_quote);
  // Bare, a program named a=b would be read as an assignment.
  if (!words.empty() && words[0] == arguments[0] && contains(words[0], "="))
    words[0] = single_quoted(words[0]);
  return join(words, " ");
}

}  // namespace warpmend
