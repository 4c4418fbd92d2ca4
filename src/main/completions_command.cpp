#include <memory>

#include "main/commands.hpp"
#include "main/completions.hpp"
#include "util/format.hpp"

namespace warpmend {
namespace {

Result<ExitStatus> print_completions(const std::string& shell) {
  auto commands = all_commands();
  commands.insert(commands.begin(), whole_program());
  if (shell == "bash") return finish_with(bash_completions(commands), ExitStatus::fine);
  if (shell == "zsh") return finish_with(zsh_completions(commands), ExitStatus::fine);
  if (shell == "fish") return finish_with(fish_completions(commands), ExitStatus::fine);
  return fail(format("there are completions for bash, zsh and fish, not for \"{}\"", shell));
}

}  // namespace

Subcommand completions_command() {
  const auto shell = std::make_shared<std::string>();
  return {.name = "completions",
          .summary = "Print a script that completes commands and options in a shell",
          .example = "source <(warpmend completions bash)",
          .options = {{.name = "shell",
                       .value = shell.get(),
                       .help = "bash, zsh or fish",
                       .required = true,
                       .choices = {"bash", "zsh", "fish"}}},
          .run = [shell](const Environment&) { return print_completions(*shell); }};
}

}  // namespace warpmend
