#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

namespace warpmend {

// `commands` includes the whole program, whose name is empty.
std::string bash_completions(const std::vector<Subcommand>& commands);
std::string zsh_completions(const std::vector<Subcommand>& commands);
std::string fish_completions(const std::vector<Subcommand>& commands);

}  // namespace warpmend
