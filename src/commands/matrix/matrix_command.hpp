#pragma once

#include "cli/command.hpp"

namespace warpmend {

Subcommand matrix_command();

}  // namespace warpmend
