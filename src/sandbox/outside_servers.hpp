#pragma once

#include <string>

#include "os/files.hpp"

namespace warpmend {

// The kernel confines a trial's own processes, but not a server that they ask for help. A container engine, a
// scheduler or a build daemon would work on the real files, and a test would then run the user's old program.

/// Puts into a sandbox's `place` a script that refuses for each such client on PATH.
Result<> block_outside_servers(const Path& place, const Environment& environment);
/// Puts those scripts first on PATH, and has build tools start servers of their own.
void avoid_outside_servers(const Path& place, Environment& environment);
/// The client that was last refused, which is then forgotten; empty for none.
std::string blocked_program(const Path& place);

}  // namespace warpmend
