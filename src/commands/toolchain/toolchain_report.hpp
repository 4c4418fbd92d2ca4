#pragma once

#include <string>

#include "render/report_json.hpp"
#include "render/screen.hpp"
#include "toolchain/toolchains.hpp"

namespace warpmend {

std::string toolchains_screen(const Toolchains& toolchains, Style style);

}  // namespace warpmend
