#pragma once

#include <optional>
#include <vector>

#include "catalog/data_folder.hpp"
#include "commands/validate/validation.hpp"
#include "util/environment.hpp"

namespace warpmend {

/// Reports are drawn as a table of each test on each toolchain, which a small file could make enormous.
Result<> check_size(const Validation& validation);

/// A later result replaces an earlier one, unless it is only a skip. Where the reports come from different
/// GPUs, the toolchains' names say on which.
Validation merge_validations(std::vector<Validation> reports);

/// Sets each result's `change`. A toolchain is held against itself where the baseline has it, and otherwise
/// against the baseline's last one that ran the test.
void apply_baseline(Validation& validation, const Validation& baseline);

/// Adds the comparison across toolchains, the changes, the known bugs and the findings.
Result<> conclude(Validation& validation, const std::optional<Validation>& baseline,
                  const DataFolders& data_folders, const Environment& environment);

}  // namespace warpmend
