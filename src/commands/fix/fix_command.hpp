#pragma once

#include "cli/command.hpp"

namespace warpmend {

Subcommand fix_command();

}  // namespace warpmend
