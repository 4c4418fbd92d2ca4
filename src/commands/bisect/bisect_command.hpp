#pragma once

#include "cli/command.hpp"

namespace warpmend {

Subcommand bisect_command();

}  // namespace warpmend
