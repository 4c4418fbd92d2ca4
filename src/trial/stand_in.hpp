#pragma once

#include "os/files.hpp"

namespace warpmend {

/// Runs in a compiler's place during a steered build, and gives the status to exit with.
Result<int> stand_in_for_compiler(const Path& record);

}  // namespace warpmend
