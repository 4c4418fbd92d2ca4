#pragma once

#include "cli/command.hpp"

namespace warpmend {

Subcommand toolchain_group();
Subcommand toolchain_list_command();
Subcommand toolchain_install_command();

}  // namespace warpmend
