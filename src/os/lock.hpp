#pragma once

#include <string_view>

#include "os/descriptor.hpp"
#include "os/files.hpp"
#include "util/progress.hpp"

namespace warpmend {

/// Locks a file or folder until the descriptor closes or the process dies. While another process has it,
/// `progress` says so, naming that as `holder`. Where the file system has no locks, everybody gets one. Fails
/// only on an interrupt.
Result<Descriptor> wait_for_lock(const Path& path, std::string_view holder, Progress& progress);

}  // namespace warpmend
