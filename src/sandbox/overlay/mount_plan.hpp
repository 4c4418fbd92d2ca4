#pragma once

#include <string_view>
#include <vector>

#include "sandbox/overlay/mount_namespace.hpp"
#include "sandbox/sandbox.hpp"

namespace warpmend {

/// The mount points in the text of /proc/self/mountinfo, sorted, each once.
Paths mount_points_in(std::string_view mountinfo);

/// The mounts that rebuild this machine's tree at `root` with an overlay on all that can be written. Makes
/// the folders that they need in the plan's place, and in `memory` for /dev/shm.
Result<std::vector<Mount>> plan_mounts(const SandboxPlan& plan, const Path& root, const Path& memory);

}  // namespace warpmend
