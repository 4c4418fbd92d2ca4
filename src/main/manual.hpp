#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

namespace warpmend {

/// The man page warpmend(1).
std::string manual_in_roff(const Subcommand& program, const std::vector<Subcommand>& commands);
/// docs/commands.md.
std::string manual_in_markdown(const std::vector<Subcommand>& commands);

}  // namespace warpmend
