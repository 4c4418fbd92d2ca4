#pragma once

#include <string>

#include "toolchain/toolchains.hpp"
#include "render/json.hpp"
#include "render/screen.hpp"

namespace warpmend {

/// Adds `toolkits` and `host_compilers` to a report.
void add_toolchains(Json& report, const Toolchains& toolchains);
std::string toolchains_screen(const Toolchains& toolchains, Style style);

}  // namespace warpmend
