#pragma once

#include <string>

#include "commands/bisect/bisect.hpp"
#include "render/screen.hpp"

namespace warpmend {

std::string bisection_screen(const Bisection& bisection, Style style);
std::string bisection_json(const Bisection& bisection);

}  // namespace warpmend
