#pragma once

#include "sandbox/sandbox.hpp"

namespace warpmend {

struct TreeCopy {
  /// The real files and folders that were copied whole.
  Paths copied;
  /// The real files whose copies may hold full paths.
  Paths texts;
};

/// Copies the plan's folders, what their links lead to, and the files at the top of the home folder. Each
/// keeps its whole path below `top`, so that relative paths hold. Under Landlock, which refuses writes
/// through them, links stand for the large and the unnamed. Without it nothing in the copy leads to a real
/// file.
Result<TreeCopy> copy_tree(const SandboxPlan& plan, const Path& top);

}  // namespace warpmend
