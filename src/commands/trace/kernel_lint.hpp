#pragma once

#include <vector>

#include "catalog/finding.hpp"
#include "commands/trace/process_record.hpp"

namespace warpmend {

struct LaunchedLint {
  /// In the culprit, and in the kernels that fed it.
  std::vector<Finding> feeding;
  /// In other kernels that the process launched, as warnings.
  std::vector<Finding> others;
};

/// Runs the lint for uninitialised values on the PTX of the kernels that were launched.
LaunchedLint lint_kernels_behind(const ProcessRecord& process, std::uint32_t culprit);

}  // namespace warpmend
