#pragma once

#include <string>

#include "binary/verdict/inspection.hpp"
#include "render/screen.hpp"

namespace warpmend {

std::string inspection_json(const Inspection& inspection, const Questions& questions);
std::string inspection_screen(const Inspection& inspection, const Questions& questions,
                              const Catalog& catalog, Style style);

/// Why `--lint` could read nothing of a file.
std::string why_lint_skipped(const LintCoverage& coverage);

}  // namespace warpmend
