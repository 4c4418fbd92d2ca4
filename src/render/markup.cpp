#include "render/markup.hpp"

#include <array>

#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/text.hpp"

namespace warpmend {
namespace {

std::string escaped_for_xml(std::string_view text) {
  Strings lines;
  for (const auto line : lines_of(text)) lines.push_back(printable(line));
  auto escaped = join(lines, "\n");
  for (const auto& [from, to] : {std::pair{"&", "&amp;"},
                                 {"<", "&lt;"},
                                 {">", "&gt;"},
                                 {"\"", "&quot;"},
                                 {"\xef\xbf\xbe", "\\ufffe"},
                                 {"\xef\xbf\xbf", "\\uffff"}}) {
    escaped = replace_all(escaped, from, to);
  }
  return escaped;
}

}  // namespace

Markup Markup::trusted(std::string_view source) {
  Markup markup;
  markup.document_.add_markup(source);
  return markup;
}

Markup Markup::text(std::string_view text) {
  Markup markup;
  markup.document_.add_text(text, escaped_for_xml);
  return markup;
}

Markup Markup::element(std::string_view tag, std::initializer_list<Attribute> attributes,
                       const Markup& content) {
  // A user who is called "cell" must not break the page's links.
  constexpr auto structural = std::to_array<std::string_view>({"class", "id", "href", "d", "transform"});
  auto markup = trusted(format("<{}", tag));
  auto& document = markup.document_;
  for (const auto& [name, value] : attributes) {
    document.add_markup(format(" {}=\"", name));
    if (has(structural, name)) {
      document.add_markup(escaped_for_xml(value));
    } else {
      document.add_text(value, escaped_for_xml);
    }
    document.add_markup("\"");
  }
  document.add_markup(">");
  document.add(content.document_);
  document.add_markup(format("</{}>", tag));
  return markup;
}

}  // namespace warpmend
