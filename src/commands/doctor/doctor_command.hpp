#pragma once

#include "cli/command.hpp"

namespace warpmend {

Subcommand doctor_command();

}  // namespace warpmend
