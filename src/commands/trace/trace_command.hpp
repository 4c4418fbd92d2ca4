#pragma once

#include "cli/command.hpp"

namespace warpmend {

Subcommand trace_command();

}  // namespace warpmend
