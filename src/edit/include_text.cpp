#include "edit/include_text.hpp"

#include <optional>

#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/pattern.hpp"
#include "util/text.hpp"

namespace warpmend {

std::size_t top_of_includes(std::string_view source) {
  static const Pattern comments(R"(^(?:\xEF\xBB\xBF)?(?:\s+|//.*|(?s:/\*.*?\*/))*)");
  static const Pattern directive(R"(^#[ \t]*(\w+)(?:\\\r?\n|.)*\n)");
  static const Pattern guard(
      R"(^#[ \t]*(?:ifndef[ \t]+|if[ \t]+!\s*defined\W+)(\w+).*\n\s*#[ \t]*define[ \t]+(\w+)[ \t]*1?\s*?\n)");
  const auto skip_comments = [&](std::size_t from) {
    return from + comments.find(source.substr(from))->front().size();
  };

  auto at = skip_comments(0);
  // With no directive to follow, the include goes first: a comment just above the code belongs to that code.
  const std::size_t after_byte_order_mark = source.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  auto best = source.substr(at).starts_with('#') ? at : after_byte_order_mark;
  if (const auto match = guard.find(source.substr(at));
      match && (*match)[1] == (*match)[2] && trim(source).rfind("#endif") != std::string::npos &&
      !trim(source.substr(skip_comments(at + (*match)[0].size()))).starts_with("#endif")) {
    best = at += (*match)[0].size();
  }
  int depth = 0;
  while (const auto match = directive.find(source.substr(at = skip_comments(at)))) {
    const auto name = (*match)[1];
    at += (*match)[0].size();
    if (name.starts_with("if")) ++depth;
    if (name == "endif") --depth;
    if (depth < 0) break;
    if (depth == 0 && (name == "include" || (name == "pragma" && contains((*match)[0], "once")))) best = at;
  }
  return best;
}

std::string add_include(std::string_view source, std::string_view header) {
  const auto at = top_of_includes(source);
  const auto line = format("#include <{}>{}", header, contains(source, "\r\n") ? "\r\n" : "\n");
  if (contains(source.substr(0, at), "\n" + line) || source.starts_with(line)) return std::string(source);
  return format("{}{}{}", source.substr(0, at), line, source.substr(at));
}

std::string c_header_for(std::string_view header) {
  static const Pattern wrapper(
      "c(assert|ctype|errno|fenv|float|inttypes|limits|locale|math|setjmp|signal|std\\w+|string|time|wchar|"
      "wctype)");
  return wrapper.matches_whole(header) ? format("{}.h", header.substr(1)) : std::string(header);
}

}  // namespace warpmend
