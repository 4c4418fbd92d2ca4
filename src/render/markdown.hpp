#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "catalog/finding.hpp"
#include "render/shared_document.hpp"

namespace warpmend {

/// A report in Markdown. All but its `markup` is redacted, and shown as it is.
class Markdown {
 public:
  /// For literals in the source.
  Markdown& markup(std::string_view source);
  Markdown& text(std::string_view text) { return add(text, escaped_text); }
  /// As code, so that readers can copy it.
  Markdown& code(std::string_view text);
  /// As a fenced block, after an empty line.
  Markdown& evidence(const std::vector<Evidence>& lines);
  /// A section for each, after an empty line.
  Markdown& findings(const std::vector<Finding>& findings);
  std::string published(const Strings& private_names = {}) const {
    return document_.published(private_names);
  }

  // These two do not redact. They are for the manual, whose examples must stay whole.
  /// One line without markup, HTML, mention or link to an issue.
  static std::string escaped_text(std::string_view text);
  /// A block that no line of `text` can close.
  static std::string fenced(std::string_view text);

 private:
  Markdown& add(std::string_view text, SharedDocument::Escape escape);

  SharedDocument document_;
};

}  // namespace warpmend
