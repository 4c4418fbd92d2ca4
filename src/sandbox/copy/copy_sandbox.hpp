#pragma once

#include "sandbox/sandbox.hpp"

namespace warpmend {

/// A copy of the project at other paths, under Landlock or, if the user agrees, under nothing.
Result<std::unique_ptr<Sandbox>> copy_sandbox(const SandboxPlan& plan, bool is_new);

}  // namespace warpmend
