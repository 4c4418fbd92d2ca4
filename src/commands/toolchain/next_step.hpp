#pragma once

#include "cli/next_step.hpp"
#include "toolchain/toolchains.hpp"

namespace warpmend {

NextStep step_after(const Toolchains& toolchains);

}  // namespace warpmend
