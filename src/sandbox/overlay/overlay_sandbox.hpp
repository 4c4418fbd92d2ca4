#pragma once

#include "sandbox/sandbox.hpp"

namespace warpmend {

/// The whole tree at its own paths, under overlays in a mount namespace.
Result<std::unique_ptr<Sandbox>> overlay_sandbox(const SandboxPlan& plan);

}  // namespace warpmend
