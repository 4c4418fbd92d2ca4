#pragma once

#include <string>

#include "commands/fix/fix_report.hpp"
#include "render/screen.hpp"

namespace warpmend {

/// True for an ordinary error in the project's files, as against a missing program or a full disk.
bool is_project_fault(const Finding& finding);

std::string fix_screen(const FixReport& report, Style style);
std::string fix_json(const FixReport& report);

}  // namespace warpmend
