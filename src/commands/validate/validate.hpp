#pragma once

#include <vector>

#include "catalog/data_folder.hpp"
#include "commands/validate/validation.hpp"
#include "toolchain/toolchain_spec.hpp"
#include "util/clock.hpp"
#include "util/progress.hpp"

namespace warpmend {

struct ValidateRequest {
  /// None for the machine's usual toolkit, or with `run_only` for all that were built.
  std::vector<ToolchainSpec> toolchains;
  Strings only;
  /// None for this machine's.
  Archs gpus;
  Paths suite_folders;
  DataFolders data_folders;
  Path build_only;
  Path run_only;
  unsigned jobs = 1;
  int runs = 2;
  Seconds time_limit{60};
  /// For a site's own tests; nothing for the best that works here.
  std::optional<SandboxKind> sandbox;
};

/// Builds the suite, runs it, or both. The result lacks what `conclude` adds.
Result<Validation> validate(const ValidateRequest& request, const Catalog& catalog,
                            const Environment& environment, Progress& progress);

}  // namespace warpmend
