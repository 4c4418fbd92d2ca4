#pragma once

#include "cli/command.hpp"

namespace warpmend {

Subcommand explain_command();

}  // namespace warpmend
