#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "catalog/finding.hpp"
#include "render/markup.hpp"
#include "render/screen.hpp"

namespace warpmend {

/// One self-contained, redacted page: it has no script, and may load nothing.
std::string html_page(std::string_view title, const Markup& body);

/// `tag` around `text`.
Markup html_text(std::string_view tag, std::string_view text);
/// A word on a coloured ground.
Markup html_badge(std::string_view text, Tone tone);
/// The first row is the heading.
Markup html_table(const std::vector<std::vector<Markup>>& rows);
/// Names beside their values.
Markup html_facts(const std::vector<std::pair<std::string, std::string>>& facts);
Markup html_findings(const std::vector<Finding>& findings);
/// An SVG path in the colour of `tone`.
Markup html_marks(std::string path, Tone tone, double width);

}  // namespace warpmend
