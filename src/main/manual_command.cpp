#include <memory>

#include "cli/shared_options.hpp"
#include "main/commands.hpp"
#include "main/manual.hpp"

namespace warpmend {

Subcommand manual_command() {
  const auto asked = std::make_shared<std::string>();
  const Strings formats{"man", "markdown"};
  return {.name = "manual",
          .summary = "Print the man page",
          .example = "warpmend manual | man -l -",
          .options = {format_option(*asked, formats, "man or markdown")},
          .run = [asked, formats](const Environment&) {
            return parse_format(*asked, false, formats).and_then([](const std::string& chosen) {
              return finish_with(chosen == "man" ? manual_in_roff(whole_program(), all_commands())
                                                 : manual_in_markdown(all_commands()),
                                 ExitStatus::fine);
            });
          }};
}

}  // namespace warpmend
