#pragma once

#include <optional>
#include <vector>

#include "binary/verdict/inspect_file.hpp"
#include "util/progress.hpp"

namespace warpmend {

struct Inspection {
  /// Each file that was named, and of a folder or wheel those with device code or a finding. One that has
  /// neither stands for itself.
  std::vector<FileReport> files;
  /// Those of all files and those about the question itself, errors first.
  std::vector<Finding> findings;
  /// All files taken together; nothing without target GPUs.
  std::optional<RunVerdict> verdict;
};

/// Inspects files, wheels and folders. One that cannot be read gets a report with `error`.
Inspection inspect(const Paths& paths, const Questions& questions, const Catalog& catalog,
                   const Environment& environment, Progress& progress);

/// Whether freshly built files run on `gpus`: each file's verdict, device code and findings. Folders are
/// searched. With no `driver`, any will do.
std::vector<FileReport> check_built_files(const Paths& paths, const Archs& gpus,
                                          const std::optional<Version>& driver, const Catalog& catalog);

/// One GPU of each generation that is in wide use.
Archs gpu_generations(const Catalog& catalog);

}  // namespace warpmend
