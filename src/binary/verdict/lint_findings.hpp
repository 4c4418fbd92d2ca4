#pragma once

#include "binary/ptx/lint.hpp"
#include "binary/verdict/code_inventory.hpp"
#include "binary/verdict/file_report.hpp"

namespace warpmend {

Finding lint_finding(const UninitialisedValue& fault);

/// Lints all the file's PTX. Sets `report.lint`, and adds a finding for each faulty function.
void lint_file(const CodeInventory& inventory, FileReport& report);

}  // namespace warpmend
