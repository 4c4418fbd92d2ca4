#pragma once

#include "cli/command.hpp"

namespace warpmend {

Subcommand compare_command();

}  // namespace warpmend
