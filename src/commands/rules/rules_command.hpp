#pragma once

#include "cli/command.hpp"

namespace warpmend {

Subcommand rules_command();

}  // namespace warpmend
