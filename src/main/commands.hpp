#pragma once

#include "cli/command.hpp"

namespace warpmend {

Subcommand fix_command();
Subcommand explain_command();
Subcommand rules_command();
Subcommand doctor_command();
Subcommand inspect_command();
Subcommand trace_command();
Subcommand compare_command();
Subcommand validate_command();
Subcommand matrix_command();
Subcommand bisect_command();
Subcommand toolchain_group();
Subcommand toolchain_list_command();
Subcommand toolchain_install_command();
Subcommand manual_command();
Subcommand completions_command();

}  // namespace warpmend
