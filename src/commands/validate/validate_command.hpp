#pragma once

#include "cli/command.hpp"

namespace warpmend {

Subcommand validate_command();

}  // namespace warpmend
