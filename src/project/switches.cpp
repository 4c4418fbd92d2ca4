#include "project/switches.hpp"

#include <algorithm>
#include <array>

#include "util/lists.hpp"
#include "util/pattern.hpp"

namespace warpmend {
namespace {

constexpr std::size_t most_guarded_text = 65536;
constexpr auto opposites = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"ON", "OFF"},
    {"1", "0"},
    {"true", "false"},
    {"TRUE", "FALSE"},
    {"True", "False"},
    {"yes", "no"},
    {"YES", "NO"},
    {"on", "off"},
    {"On", "Off"},
    {"y", "n"},
    {"enabled", "disabled"},
    {"auto", "disabled"},
});

Switch& switch_named(std::vector<Switch>& switches, std::string_view name) {
  const auto known = std::ranges::find(switches, name, &Switch::name);
  return known != switches.end() ? *known : switches.emplace_back(Switch{.name = std::string(name)});
}

void declare(std::vector<Switch>& switches, std::string_view name, std::string_view value,
             std::string_view description = "") {
  auto& declared = switch_named(switches, name);
  if (declared.value.empty()) declared.value = value;
  if (declared.description.empty()) declared.description = description;
}

void find_cmake_declarations(std::string_view text, std::vector<Switch>& switches) {
  static const Pattern option(
      R"re((?im)^\s*(?:cmake_dependent_)?option\s*\(\s*(\w+)\s+"([^"]*)"\s*"?([^\s")]*))re");
  static const Pattern cached(
      R"re((?im)^\s*set\s*\(\s*(\w+)\s+(?:"([^"]*)"|([^\s")]+))\s+CACHE\s+(?:BOOL|STRING)\s+"([^"]*)")re");
  static const Pattern choices(R"re((?i)set_property\s*\(\s*CACHE\s+(\w+)\s+PROPERTY\s+STRINGS([^)]*))re");
  for (const auto& m : option.find_all(text)) declare(switches, m[1], m[3].empty() ? "OFF" : m[3], m[2]);
  for (const auto& m : cached.find_all(text)) declare(switches, m[1], m[2].empty() ? m[3] : m[2], m[4]);
  for (const auto& m : choices.find_all(text))
    switch_named(switches, m[1]).choices = split(m[2], " \t\r\n\";");
}

void find_meson_declarations(std::string_view text, std::vector<Switch>& switches) {
  static const Pattern option(R"re((?m)^\s*option\s*\(\s*'([\w-]+)'((?:'[^']*'|[^')])*))re");
  static const Pattern field(R"re((\w+)\s*:\s*(?:'([^']*)'|\[([^\]]*)\]|(\w+)))re");
  for (const auto& m : option.find_all(text)) {
    auto& declared = switch_named(switches, m[1]);
    for (const auto& f : field.find_all(m[2])) {
      if (f[1] == "type" && declared.value.empty() && f[2] != "string")
        declared.value = f[2] == "feature" ? "auto" : "true";
      if (f[1] == "value") declared.value = std::string(f[2]).append(f[4]);
      if (f[1] == "description") declared.description = f[2];
      if (f[1] == "choices") declared.choices = split(f[3], " \t\r\n',");
    }
  }
}

void find_make_declarations(std::string_view text, std::vector<Switch>& switches) {
  static const Pattern tested(
      R"((?m)^[ \t]*(?:else[ \t]+)?if(?:n?def[ \t]+(\w+)|n?eq[^$\n]*\$[({](\w+)[)}]))");
  for (const auto& m : tested.find_all(text)) switch_named(switches, m[1].empty() ? m[2] : m[1]);
  static const Pattern assignment(R"((?m)^[ ]*(\w+)[ \t]*(\?|:|)=[ \t]*([\w.]*)[ \t]*(?:#.*|\r)?$)");
  for (const auto& m : assignment.find_all(text)) {
    if (m[2] == "?" || has(mapped(switches, &Switch::name), m[1])) declare(switches, m[1], m[3]);
  }
}

void find_environment_reads(std::string_view text, std::vector<Switch>& switches) {
  static const Pattern read(
      R"re((?:environ\.get|getenv)\(\s*['"](\w+)['"](?:\s*,\s*['"]?([\w.]*))?|\$\{(\w+):[-=]([\w.]*)\})re");
  for (const auto& m : read.find_all(text))
    declare(switches, std::string(m[1]).append(m[3]), std::string(m[2]).append(m[4]));
}

/// Notes what a condition compares switches with, and returns the places of the switches that it names.
std::vector<std::size_t> read_condition(std::string_view line, std::vector<Switch>& switches) {
  static const Pattern comparison(
      R"re((\w+)(?:[)}'"]|:-\w*|, *['"]\w*['"]\))*\s*(?:,|[=!]?=|STREQUAL)\s*['"]?([\w.]+))re");
  static const Pattern word(R"([\w-]+)");
  std::vector<std::size_t> named;
  for (const auto& m : word.find_all(line)) {
    const auto known = std::ranges::find(switches, m[0], &Switch::name);
    if (known != switches.end()) add_unique(named, known - switches.begin());
  }
  for (const auto& m : comparison.find_all(line)) {
    const auto known = std::ranges::find(switches, m[1], &Switch::name);
    if (known != switches.end()) add_unique(known->choices, m[2]);
  }
  return named;
}

void find_guarded_text(std::string_view text, bool by_indentation, std::vector<Switch>& switches) {
  static const Pattern keyword(R"((?i)^\s*(?:(if(?:n?eq|n?def)?)|(else\s*if\w*|elif)|(endif|fi))\b)");
  struct Condition {
    std::size_t indent;
    std::vector<std::size_t> switches;
  };
  std::vector<Condition> open;
  for (const auto line : lines_of(text)) {
    const auto indent = line.find_first_not_of(" \t\r");
    if (indent == std::string_view::npos || line[indent] == '#') continue;
    while (by_indentation && !open.empty() && indent <= open.back().indent && !trim(line).starts_with("el"))
      open.pop_back();
    const auto match = keyword.find(line);
    if (match && !(*match)[1].empty()) open.push_back({indent, {}});
    if (match && !open.empty()) append(open.back().switches, read_condition(line, switches));
    for (const auto& condition : open) {
      for (const auto index : condition.switches) {
        if (switches[index].guarded_text.size() < most_guarded_text)
          switches[index].guarded_text += lower(line) + "\n";
      }
    }
    const bool closes = (match && !(*match)[3].empty()) || trim(line).ends_with("; fi");
    if ((closes || open.size() > 64) && !open.empty()) open.pop_back();
  }
}

}  // namespace

bool means_on(std::string_view value) {
  return std::ranges::any_of(opposites, [&](const auto& pair) { return pair.first == value; });
}

Strings Switch::alternatives_to(std::string_view current) const {
  Strings values;
  for (const auto& [on, off] : opposites) {
    if (values.empty() && (current == on || current == off)) values.emplace_back(current == on ? off : on);
  }
  // Make's ifdef is true for 0 as well.
  if (contains(guarded_text, "def " + lower(name))) return {current.empty() ? "1" : ""};
  for (const auto& choice : choices) {
    if (choice != current) add_unique(values, choice);
  }
  return values;
}

void find_switches(const Path& file, std::string_view text, std::vector<Switch>& switches) {
  const auto name = lower(file.filename().native());
  if (name == "cmakelists.txt" || name.ends_with(".cmake")) {
    find_cmake_declarations(text, switches);
  } else if (name.starts_with("meson")) {
    find_meson_declarations(text, switches);
  } else if (contains(name, "make") || name.ends_with(".mk") || name.ends_with(".mak")) {
    find_make_declarations(text, switches);
  } else {
    find_environment_reads(text, switches);
  }
  find_guarded_text(text, name.ends_with(".py"), switches);
}

}  // namespace warpmend
