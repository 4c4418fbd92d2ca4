#pragma once

#include "sandbox/sandbox.hpp"

namespace warpmend {

/// The whole tree at its own paths, with each call that names a file redirected to a copy-on-write layer.
Result<std::unique_ptr<Sandbox>> ptrace_sandbox(const SandboxPlan& plan);

}  // namespace warpmend
