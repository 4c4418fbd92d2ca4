#pragma once

#include "cli/command.hpp"

namespace warpmend {

Subcommand inspect_command();

}  // namespace warpmend
