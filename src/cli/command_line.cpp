#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/console.hpp"
#include "base/files.hpp"
#include "cli/command.hpp"

namespace warpmend {
namespace {

void add_option(CLI::App& app, const Option& option) {
  if (bool* const* flag = std::get_if<bool*>(&option.value)) {
    app.add_flag(option.name, **flag, option.help);
    return;
  }
  CLI::Option* added = nullptr;
  if (Strings* const* list = std::get_if<Strings*>(&option.value)) {
    // Taken one by one, because CLI11 would split an argument such as [a,b] that goes into a vector.
    added = app.add_option(option.name, CLI::callback_t([list = *list](const CLI::results_t& values) {
                             *list = values;
                             return true;
                           }),
                           option.help);
    added->take_all();
    if (option.takes_several || option.is_operand()) added->expected(1, -1)->allow_extra_args();
  } else {
    added = app.add_option(option.name, *std::get<std::string*>(option.value), option.help);
  }
  added->type_name(option.placeholder)->required(option.required);
}

void add_example(CLI::App& app, const Subcommand& command) { app.footer("Example:\n  " + command.example); }

CLI::App* add_subcommand(CLI::App& app, const Subcommand& command) {
  const auto words = split(command.name);
  auto* parent = words.size() > 1 ? app.get_subcommand(words.front()) : &app;
  auto* added = parent->add_subcommand(words.back(), command.summary);
  added->require_subcommand(command.run ? 0 : 1);
  add_example(*added, command);
  for (const auto& option : command.options) add_option(*added, option);
  return added;
}

ExitStatus complain(std::string_view message) {
  write_to(Stream::err, "warpmend: " + printable(message) + "\n");
  return ExitStatus::bad_usage;
}

}  // namespace

Result<ExitStatus> finish_with(std::string_view report, ExitStatus status) {
  if (!write_to(Stream::out, report)) return fail("cannot write the report: " + last_system_error());
  return status;
}

ExitStatus run_command_line(int argc, const char* const* argv) {
  const auto program = whole_program();
  CLI::App app(program.summary, "warpmend");
  add_example(app, program);
  app.set_version_flag("--version", "warpmend " + std::string(program_version()));
  app.require_subcommand(0, 1);
  const auto commands = all_commands();
  std::vector<CLI::App*> parsers;
  parsers.reserve(commands.size());
  for (const auto& command : commands) parsers.push_back(add_subcommand(app, command));

  try {
    app.parse(argc, argv);
  } catch (const CLI::ExtrasError& error) {
    const auto takes_a_command = [&](const Subcommand& command) {
      return std::ranges::any_of(command.options, &Option::is_command) && app.got_subcommand(command.name);
    };
    return complain(std::string(error.what()) + (std::ranges::any_of(commands, takes_a_command)
                                                     ? " (your own command goes after --; see --help)"
                                                     : " (see --help)"));
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) return complain(std::string(error.what()) + " (see --help)");
    app.exit(error);
    return ExitStatus::fine;
  }
  for (std::size_t i = 0; i < commands.size(); ++i) {
    if (!commands[i].run || !parsers[i]->parsed()) continue;
    const auto status = commands[i].run(Environment::of_this_process());
    if (status) return *status;
    const auto usual = complain(status.error().message);
    return status.error().is_beyond_this_machine ? ExitStatus::could_not_tell : usual;
  }
  write_to(Stream::err, app.help());
  return ExitStatus::bad_usage;
}

}  // namespace warpmend
