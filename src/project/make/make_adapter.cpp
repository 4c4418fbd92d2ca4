#include "project/make/make_adapter.hpp"

#include <algorithm>
#include <map>

#include "project/arch_text.hpp"
#include "project/flag_text.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

const Pattern& assignment_pattern() {
  static const Pattern assignment(
      R"((?m)^[ \t]*(?:export[ \t]+)?(override[ \t]+)?(\w+)[ \t]*([:?+!]*)=[ \t]*((?:\\\r?\n|[^\n#])*))");
  return assignment;
}

std::string one_line(std::string_view value) {
  return join(split(replace_all(replace_all(value, "\\\r\n", " "), "\\\n", " ")), " ");
}

const ShellWord* given_variable(const ShellStep& step, const std::string& name) {
  const auto found = std::ranges::find_if(
      step.words, [&](const ShellWord& word) { return word.value.starts_with(name + "="); });
  return is_make(step) && found != step.words.end() ? &*found : nullptr;
}

std::optional<std::string> given_value(const ShellLine& line, const std::string& name) {
  for (const auto& step : line.steps()) {
    if (const auto* word = given_variable(step, name)) return word->value.substr(name.size() + 1);
  }
  return std::nullopt;
}

bool give_variable(ShellLine& line, const std::string& name, const std::string& value) {
  const auto setting = name + "=" + value;
  for (std::size_t i = 0; i < line.steps().size(); ++i) {
    if (const auto* word = given_variable(line.steps()[i], name)) {
      line.replace(*word, quote_setting(setting));
    } else if (is_make(line.steps()[i]) && line.steps()[i].arguments() != Strings{"clean"}) {
      line.add_arguments(i, {setting});
    }
  }
  return true;
}

/// The value of each variable, or nothing where the command line cannot stand in for how it is set.
using WholeValues = std::map<std::string, std::optional<std::string>>;

WholeValues whole_values(std::string_view makefiles) {
  WholeValues values;
  for (const auto& match : assignment_pattern().find_all(makefiles)) {
    const std::string name(match[2]);
    const bool refers_to_itself =
        contains(match[4], format("({})", name)) || contains(match[4], format("{{{}}}", name));
    const bool is_whole =
        !values.contains(name) && match[1].empty() && !contains(match[3], "!") && !refers_to_itself;
    values[name] = is_whole ? std::optional(one_line(match[4])) : std::nullopt;
  }
  // The command line would also override what a target adds for itself.
  static const Pattern for_a_target(
      R"((?m)^[^\t\n#=][^\n#=]*:[ \t]*(?:(?:export|private)[ \t]+)*(\w+)[ \t]*[:?+]*=)");
  for (const auto& match : for_a_target.find_all(makefiles)) values[std::string(match[1])] = std::nullopt;
  return values;
}

}  // namespace

std::string MakeAdapter::makefile_text(const Recipe& recipe) const {
  Strings texts;
  for (const auto& file : project().near_build_files) {
    if (auto text = recipe.content(file)) texts.push_back(std::move(*text));
  }
  return join(texts, "\n");
}

std::string MakeAdapter::switch_value(const Recipe& recipe, const Switch& which) const {
  return given_value(recipe.line(), which.name).value_or(Adapter::switch_value(recipe, which));
}

bool MakeAdapter::override_variables(Recipe& recipe, const TextChange& change,
                                     bool architectures_only) const {
  const auto makefiles = makefile_text(recipe);
  const auto values = whole_values(makefiles);
  bool changed = false;
  const auto rest = assignment_pattern().replace(makefiles, [&](const Match& match) {
    const std::string name(match[2]);
    const auto given = given_value(recipe.line(), name);
    const auto old = name + " = " + given.value_or(one_line(match[4]));
    const auto rewritten = change(old);
    if (rewritten == old) return given ? std::string() : std::string(match[0]);
    if (!rewritten.starts_with(name + " =") || !values.at(name) ||
        (architectures_only && !is_architecture_name(name)))
      return std::string(match[0]);
    changed = give_variable(recipe.line(), name, std::string(trim(rewritten.substr(name.size() + 2))));
    return std::string();
  });
  return changed && change(rest) == rest;
}

Routes MakeAdapter::routes_for(const TargetEdit& change) const {
  // Where a name is pieced together, as in sm_$(SM), that variable is the project's own way to choose.
  const Route through_placeholder = [=, this](Recipe& recipe) {
    static const Pattern placeholder(R"((sm_|compute_|-arch[= ])\$[({](\w\w+)[)}])");
    const auto makefiles = makefile_text(recipe);
    const auto match = placeholder.find(makefiles);
    if (!match || change.archs().size() != 1 || contains(makefiles, format("foreach {}", (*match)[2])))
      return false;
    const auto arch = change.archs().front();
    return give_variable(recipe.line(), std::string((*match)[2]),
                         (*match)[1].starts_with('-') ? arch.sm() : arch.digits());
  };
  const Route through_variables = [=, this](Recipe& recipe) {
    return !change.from_default &&
           override_variables(
               recipe, [&](const std::string& text) { return retarget_file(text, change); }, true);
  };
  return Routes{through_variables, through_placeholder} + Adapter::routes_for(change);
}

Routes MakeAdapter::routes_for(const UseToolkit& change) const {
  const TextChange reroot = [=](const std::string& text) { return reroot_toolkit_paths(text, change); };
  const Route through_variables = [=, this](Recipe& recipe) {
    return override_variables(recipe, reroot, false);
  };
  const Route with_environment = [=, this](Recipe& recipe) {
    select_toolkit(recipe, change);
    return override_variables(recipe, reroot, false);
  };
  auto general = Adapter::routes_for(change);
  // Where the Makefile spells out a toolkit's path, the environment alone is the least likely to help.
  const Route unless_pinned = [=, this, by_environment = general.front()](Recipe& recipe) {
    const auto makefiles = makefile_text(recipe);
    return reroot(makefiles) == makefiles && by_environment(recipe);
  };
  std::ranges::rotate(general, general.begin() + 1);
  return Routes{unless_pinned, through_variables, with_environment} + general;
}

Routes MakeAdapter::routes_for(const UseHostCompiler& change) const {
  const Route through_variables = [=, this](Recipe& recipe) {
    if (change.behind_nvcc && !add_cuda_flags(recipe, nvcc_driver().host_flags(change.compiler.cxx)))
      return false;
    return change.for_all_sources && give_variable(recipe.line(), "CXX", change.compiler.cxx);
  };
  return Routes{through_variables} + Adapter::routes_for(change);
}

Routes MakeAdapter::routes_for(const SetStandard& change) const {
  const Route through_variables = [=, this](Recipe& recipe) {
    return override_variables(
        recipe, [&](const std::string& text) { return set_standard(text, change); }, false);
  };
  return Routes{through_variables} + Adapter::routes_for(change);
}

Routes MakeAdapter::routes_for(const UseLibrary& change) const {
  const Route through_variable = [=, this](Recipe& recipe) {
    static const Pattern libraries(R"((?m)^\t.*\$[({](LDLIBS|LIBS|LIBRARIES)[)}])");
    const auto makefiles = makefile_text(recipe);
    const auto match = libraries.find(makefiles);
    if (!match || change.link_name.empty()) return false;
    const std::string name((*match)[1]);
    auto old = given_value(recipe.line(), name);
    if (!old) old = whole_values(makefiles).try_emplace(name, "").first->second;
    expose_library(recipe, change.place);
    return old && give_variable(recipe.line(), name, std::string(trim(*old + " -l" + change.link_name)));
  };
  return Routes{through_variable} + Adapter::routes_for(change);
}

Routes MakeAdapter::routes_for(const AddHostFlags& change) const {
  // The variable for flags may be built up in many places, but the one for the compiler seldom is.
  const Route with_the_compiler = [=, this](Recipe& recipe) {
    static const Pattern c_compiler(R"(^(\w+ = (?:\S*/)?(?:gcc|cc|clang|mpicc)(?:-\d+)?)(?: .*)?$)");
    static const Pattern cxx_compiler(
        R"(^(\w+ = (?:\S*/)?(?:g\+\+|c\+\+|clang\+\+|mpicxx)(?:-\d+)?)(?: .*)?$)");
    const auto flags = " " + join(change.flags, " ");
    const auto extend = [&](const std::string& text) {
      return (change.is_for_c ? c_compiler : cxx_compiler).found_in(text) ? text + flags : text;
    };
    const std::string name = change.is_for_c ? "CC" : "CXX";
    const auto given = given_value(recipe.line(), name).value_or(recipe.variable(name));
    const std::string usual = change.is_for_c ? "cc" : "g++";
    return override_variables(recipe, extend, false) ||
           give_variable(recipe.line(), name, (given.empty() ? usual : given) + flags);
  };
  auto general = Adapter::routes_for(change);
  // No variable reaches a compiler whose name is spelled out in a rule.
  if (mentions(Pattern(change.is_for_c ? R"((?m)^\t@?g?cc )" : R"((?m)^\t@?[gc]\+\+ )")))
    return {general.begin() + 1, general.end()};
  return Routes{with_the_compiler} + general;
}

Routes MakeAdapter::routes_for(const SetSwitch& change) const {
  return {[=](Recipe& recipe) { return give_variable(recipe.line(), change.name, change.value); }};
}

}  // namespace warpmend
