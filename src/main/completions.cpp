#include "main/completions.hpp"

#include <array>

#include "util/enums.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/shell_quote.hpp"

namespace warpmend {
namespace {

using Subcommands = std::vector<Subcommand>;

/// What a shell offers for a value.
enum class Offer : std::uint8_t { nothing, choices, files, folders, command };

Offer offer_for(const Option& option) {
  if (!option.choices.empty()) return Offer::choices;
  if (option.is_command()) return Offer::command;
  if (option.placeholder == "DIR") return Offer::folders;
  const auto file_words = std::to_array<std::string_view>({"FILE", "LOG", "PATH", "REPORT", "RUN"});
  return has(file_words, option.placeholder) ? Offer::files : Offer::nothing;
}

std::string last_word(const Subcommand& command) { return split(command.name).back(); }

Subcommands children_of(const Subcommand& group, Subcommands commands) {
  std::erase_if(commands, [&](const Subcommand& command) {
    return command.name.empty() || trim(group.name + " " + last_word(command)) != command.name;
  });
  return commands;
}

/// Its own options, and those that the parser adds.
std::vector<Option> options_of(const Subcommand& command) {
  auto options = command.options;
  options.push_back({.name = "-h,--help", .help = "Show the help"});
  if (command.name.empty()) options.push_back({.name = "--version", .help = "Show the version"});
  return options;
}

std::string bash_offer(const Option& option) {
  auto choices = "-W " + shell_quote(join(option.choices, " "));
  switch (offer_for(option)) {
    case Offer::nothing: return "-W ''";
    case Offer::choices: return choices;
    case Offer::files: return "-f";
    case Offer::folders: return "-d";
    case Offer::command: return "-c";
  }
  unreachable();
}

std::string zsh_offer(const Option& option) {
  auto choices = format("({})", join(option.choices, " "));
  switch (offer_for(option)) {
    case Offer::nothing: return " ";
    case Offer::choices: return choices;
    case Offer::files: return "_files";
    case Offer::folders: return "_files -/";
    case Offer::command: return "{ if [[ $words[1] == -- ]]; then shift words; ((CURRENT--)); fi; _normal }";
  }
  unreachable();
}

std::string fish_offer(const Option& option) {
  auto choices = format("-f -a '{}'", join(option.choices, " "));
  switch (offer_for(option)) {
    case Offer::nothing: return "-f";
    case Offer::choices: return choices;
    case Offer::files: return "-F";
    case Offer::folders: return "-f -a '(__fish_complete_directories)'";
    case Offer::command: return "-F -a '(__fish_complete_command)'";
  }
  unreachable();
}

Strings zsh_specifications(const Option& option) {
  const auto value = format(":{}:{}", replace_all(option.placeholder, ":", "\\:") + " ", zsh_offer(option));
  if (option.is_command()) return {"*:" + value};
  const auto* repeats = option.is_list() ? "*" : "";
  if (option.is_operand()) return {repeats + value};
  const auto help = replace_all(replace_all(option.help, "[", "\\["), "]", "\\]");
  return mapped(split(option.name, ","), [&](const std::string& name) {
    if (option.is_flag()) return format("{}[{}]", name, help);
    return format("{}{}{}[{}]{}", repeats, name, name.starts_with("--") ? "=" : "+", help, value);
  });
}

std::string zsh_function(const Subcommand& command) { return join(split("_warpmend " + command.name), "_"); }

std::string fish_quoted(std::string_view text) {
  return format("'{}'", replace_all(replace_all(text, "\\", "\\\\"), "'", "\\'"));
}

Strings quoted_names(const Subcommands& commands) {
  return mapped(commands, [](const Subcommand& command) { return shell_quote(command.name); });
}

}  // namespace

std::string bash_completions(const Subcommands& commands) {
  std::string values;
  std::string otherwise;
  for (const auto& command : commands) {
    const auto name = shell_quote(command.name);
    Strings options;
    auto operand = "-W " + shell_quote(join(mapped(children_of(command, commands), last_word), " "));
    for (const auto& option : options_of(command)) {
      if (option.is_operand()) {
        operand = bash_offer(option);
        continue;
      }
      for (const auto& spelling : split(option.name, ",")) {
        options.push_back(spelling);
        if (!option.is_flag())
          values += format("    {}/{}) offer=({}) ;;\n", name, spelling, bash_offer(option));
      }
    }
    otherwise += format("    {}/*) offer=({}) options='{}' ;;\n", name, operand, join(options, " "));
  }
  return format(R"sh(_warpmend() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}}
  local command='' longer dashes=0 options='' offer i
  for ((i = 1; i < COMP_CWORD && !dashes; i++)); do
    longer=${{command:+$command }}${{COMP_WORDS[i]}}
    [[ ${{COMP_WORDS[i]}} != -- ]] || dashes=$i
    case $longer in {}) command=$longer ;; esac
  done
  # Bash cuts --name=value into three words.
  [[ $previous != = ]] || previous=${{COMP_WORDS[COMP_CWORD - 2]}}
  [[ $word != = ]] || word=''
  case $command/$previous in
{}{}  esac
  if ((dashes)); then
    ((COMP_CWORD == dashes + 1)) || offer=(-f)
  elif [[ $word == -* && -n $options ]]; then
    offer=(-W "$options")
  fi
  [[ ${{offer[0]}} == -W ]] || compopt -o filenames
  mapfile -t COMPREPLY < <(compgen "${{offer[@]}}" -- "$word")
}}
complete -F _warpmend warpmend
)sh",
                join(quoted_names(commands), " | "), values, otherwise);
}

std::string zsh_completions(const Subcommands& commands) {
  std::string script = "#compdef warpmend\n";
  for (const auto& command : commands) {
    Strings specifications;
    for (const auto& option : options_of(command)) append(specifications, zsh_specifications(option));
    const auto children = mapped(children_of(command, commands), [](const Subcommand& child) {
      return shell_quote(last_word(child) + ":" + child.summary);
    });
    script += format("\n{}() {{\n", zsh_function(command));
    if (!children.empty()) {
      script += format("  local -a children=(\n    {})\n", join(children, "\n    "));
      specifications.emplace_back(":command:{_describe command children}");
      specifications.push_back(
          format("*::argument:{{_call_function - {}_$words[1]}}", zsh_function(command)));
    }
    script += format("  _arguments -S {}\n}}\n", join(mapped(specifications, shell_quote), " \\\n    "));
  }
  // The file is either autoloaded as _warpmend, or sourced.
  return script +
         "\nif [[ $funcstack[1] == _warpmend ]]; then _warpmend \"$@\"; else compdef _warpmend warpmend; "
         "fi\n";
}

std::string fish_completions(const Subcommands& commands) {
  auto script = format(R"fish(function __warpmend_in
    set -l found ''
    for word in (commandline -opc)[2..-1]
        test "$word" = --; and break
        set -l longer (string trim -- "$found $word")
        contains -- "$longer" {}; and set found $longer
    end
    test "$found" = "$argv[1]"
end
)fish",
                       join(quoted_names(commands), " "));
  for (const auto& command : commands) {
    const auto start = format("complete -c warpmend -n \"__warpmend_in '{}'\"", command.name);
    script += start + " -f\n";
    for (const auto& child : children_of(command, commands))
      script += format("{} -a {} -d {}\n", start, last_word(child), fish_quoted(child.summary));
    for (const auto& option : options_of(command)) {
      script += start;
      if (!option.is_operand()) {
        for (const auto& name : split(option.name, ","))
          script += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
        script += format(" -d {}{}", fish_quoted(option.help), option.is_flag() ? "" : " -r");
      }
      script += option.is_flag() ? "\n" : format(" {}\n", fish_offer(option));
    }
  }
  return script;
}

}  // namespace warpmend
