#pragma once

#include <string>
#include <string_view>

#include "render/shared_document.hpp"

namespace warpmend {

/// HTML, SVG or XML. Text becomes markup only by being redacted and escaped.
class Markup {
 public:
  Markup() = default;
  /// Control characters and stray bytes, which XML cannot hold, are spelled out; line breaks stay.
  static Markup text(std::string_view text);
  /// For literals in the source.
  static Markup trusted(std::string_view source);

  struct Attribute {
    std::string_view name;
    std::string value;
  };
  static Markup element(std::string_view tag, std::initializer_list<Attribute> attributes,
                        const Markup& content);
  static Markup element(std::string_view tag, const Markup& content) { return element(tag, {}, content); }

  Markup& operator+=(const Markup& more) {
    document_.add(more.document_);
    return *this;
  }
  friend Markup operator+(Markup first, const Markup& second) {
    first += second;
    return first;
  }
  bool empty() const { return document_.empty(); }
  /// Call it once, on the whole page.
  std::string published() const { return document_.published(); }

 private:
  SharedDocument document_;
};

}  // namespace warpmend
