#pragma once

#include "os/files.hpp"
#include "util/text.hpp"

namespace warpmend {

/// Puts an empty list, and the library that adds to it, in `folder`.
Result<> start_read_log(const Path& folder);
/// Has every process that starts from `environment` list what it reads.
void log_reads(Environment& environment, const Path& folder);
/// The full paths that they read or looked for, as written. A folder whose entries were read ends with a
/// slash.
Result<Strings> logged_reads(const Path& folder);

}  // namespace warpmend
