#include "project/recipe.hpp"

#include <algorithm>

#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/pattern.hpp"
#include "util/shell_quote.hpp"

namespace warpmend {
namespace {

const ShellWord* assignment_in(const ShellLine& line, const std::string& name) {
  const ShellWord* last = nullptr;
  for (const auto& step : line.steps()) {
    for (const auto& word : step.prefix) {
      if (word.value.starts_with(name + "=")) last = &word;
    }
  }
  return last;
}

std::string joined(const std::string& old, const std::string& added, char joins_with) {
  if (old.empty() || joins_with == 0) return added;
  return joins_with == ':' ? added + ":" + old : old + " " + added;
}

/// The one step that does any building, if there is just one.
const ShellStep* only_working_step(const ShellLine& line) {
  const ShellStep* only = nullptr;
  for (const auto& step : line.steps()) {
    if (has(Strings{"cd", "mkdir", "rm", "echo"}, step.program())) continue;
    // The shell expands a step's words before it makes the step's assignments.
    const bool expands = std::ranges::any_of(step.words, [](const ShellWord& word) {
      return contains(word.value, "$") && !contains(word.value, "nproc");
    });
    if (only || expands || step.words.empty()) return nullptr;
    only = &step;
  }
  return line.is_plain() ? only : nullptr;
}

}  // namespace

Recipe::Recipe(const Strings& command, Path folder, Environment environment)
    : folder_(std::move(folder)), environment_(std::move(environment)) {
  static const Pattern script_option("-[a-z]*c");
  const auto shell = command.empty() ? "" : Path(command.front()).filename().string();
  if (command.size() == 3 && has(Strings{"sh", "bash", "dash", "zsh"}, shell) &&
      script_option.matches_whole(command[1])) {
    line_ = ShellLine(std::string(trim(command[2])));
    if (command[1] != "-c" || (!line_.is_plain() && shell != "sh") ||
        printable(line_.text()) != line_.text() || contains(line_.text(), "#")) {
      shell_ = {command[0], command[1]};
    }
  } else if (command.size() == 1 && contains(command[0], " ") && !path_exists(folder_ / command[0])) {
    line_ = ShellLine(command[0]);
    if (printable(command[0]) != command[0]) shell_ = {"sh", "-c"};
  } else {
    line_ = ShellLine(join(mapped(command, quote_setting), " "));
  }
}

std::string Recipe::variable(const std::string& name) const {
  if (const auto* word = assignment_in(line_, name)) return word->value.substr(name.size() + 1);
  const auto setting = std::ranges::find(settings_, name, &Setting::name);
  return setting == settings_.end() ? environment_.get(name)
                                    : joined(environment_.get(name), setting->value, setting->joins_with);
}

Environment Recipe::environment() const {
  auto changed = environment_;
  for (const auto& setting : settings_) changed.set(setting.name, variable(setting.name));
  return changed;
}

void Recipe::change_variable(Setting setting) {
  // An assignment in the line would override ours, so that one is changed.
  if (const auto* word = assignment_in(line_, setting.name)) {
    const auto start = word->begin + setting.name.size() + 1;
    const auto written = line_.text().substr(start, word->end - start);
    auto value = shell_quote(joined(variable(setting.name), setting.value, setting.joins_with));
    if (!word->literal && setting.joins_with == ':') value = shell_quote(setting.value) + ":" + written;
    if (!word->literal && setting.joins_with == ' ') value = written + shell_quote(" " + setting.value);
    line_.replace(*word, setting.name + "=" + value);
    return;
  }
  const auto known = std::ranges::find(settings_, setting.name, &Setting::name);
  if (known == settings_.end()) {
    settings_.push_back(std::move(setting));
  } else {
    known->value = joined(known->value, setting.value, setting.joins_with);
    if (setting.joins_with == 0) known->joins_with = 0;
  }
}

void Recipe::set_variable(const std::string& name, const std::string& value) {
  change_variable({name, value, 0});
}

void Recipe::append_flags(const std::string& name, const Strings& flags) {
  const auto quoted =
      mapped(flags, [](const std::string& flag) { return contains(flag, " ") ? "\"" + flag + "\"" : flag; });
  if (!contains(" " + variable(name) + " ", " " + join(quoted, " ") + " "))
    change_variable({name, join(quoted, " "), ' '});
}

void Recipe::prepend_folder(const std::string& name, const Path& folder) {
  if (!(variable(name) + ":").starts_with(folder.string() + ":")) change_variable({name, folder, ':'});
}

Result<std::string> Recipe::content(const Path& file) const {
  const auto edited = edits_.find(file);
  return edited == edits_.end() ? read_file(file) : edited->second.after;
}

bool Recipe::edit(const Path& file, const TextChange& change) {
  const auto old = content(file);
  const auto changed = old.map(change);
  return changed && *changed != *old && add_edits({{file, {*old, *changed}}});
}

bool Recipe::add_edits(const EditedFiles& edits) {
  for (const auto& [file, edit] : edits) {
    if (edit.is_new ? content(file).has_value() : content(file) != edit.before) return false;
  }
  for (const auto& [file, edit] : edits) edits_.try_emplace(file, edit).first->second.after = edit.after;
  return true;
}

std::string Recipe::assignment(const Setting& setting) const {
  const auto value = shell_quote(setting.value);
  if (setting.joins_with == 0 || environment_.get(setting.name).empty()) return setting.name + "=" + value;
  return setting.joins_with == ':' ? format(R"({0}={1}:"${0}")", setting.name, value)
                                   : format(R"({0}="${0} "{1})", setting.name, value);
}

std::string Recipe::command_after_edits() const {
  const auto assignments =
      join(mapped(settings_, [&](const Setting& setting) { return assignment(setting); }), " ");
  const auto& text = line_.text();
  if (!shell_.empty())
    return std::string(trim(format("{} {} {}", assignments, shell_join(shell_), shell_quote(text))));
  if (settings_.empty()) return text;
  if (const auto* step = only_working_step(line_)) {
    const auto start = (step->prefix.empty() ? step->words : step->prefix).front().begin;
    return text.substr(0, start) + assignments + " " + text.substr(start);
  }
  // In a subshell, so that pasting the line leaves the user's own environment alone.
  return format("(export {} && {})", assignments, text);
}

std::string Recipe::command() const {
  return edits_.empty() ? command_after_edits()
                        : command_after(inline_patch_command(edits_, folder_, environment_));
}

std::string Recipe::command_with(const Path& patch_file) const {
  return command_after(patch_command(edits_, folder_, environment_) + " < " +
                       shell_quote(patch_file.native()));
}

std::string Recipe::command_after(const std::string& patching) const {
  const auto build = command_after_edits();
  const bool needs_grouping =
      shell_.empty() && !build.starts_with("(export") && (!line_.is_plain() || contains(build, "||"));
  return patching + " && " + (needs_grouping ? "(" + build + ")" : build);
}

}  // namespace warpmend
