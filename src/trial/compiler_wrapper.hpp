#pragma once

#include "os/files.hpp"

namespace warpmend {

/// Runs in a compiler's place during a build with overrides, and gives the status to exit with.
Result<int> wrap_compiler(const Path& record);

}  // namespace warpmend
