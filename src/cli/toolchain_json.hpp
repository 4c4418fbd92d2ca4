#pragma once

#include <string>

#include "toolchain/toolchains.hpp"
#include "util/json.hpp"

namespace warpmend {

/// As --toolchain takes it.
std::string spec_of(const Toolkit& toolkit);
std::string spec_of(const HostCompiler& host);

/// Adds `toolkits` and `host_compilers` to a report.
void add_toolchains(Json& report, const Toolchains& toolchains);

}  // namespace warpmend
