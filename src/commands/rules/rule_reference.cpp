#include "commands/rules/rule_reference.hpp"

#include "diagnose/rules/wording.hpp"
#include "render/markdown.hpp"
#include "render/report_json.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

Strings advice_of(const Rule& rule) {
  Strings sentences;
  for (const auto& advice : rule.remedies) {
    if (!advice.say.empty()) sentences.push_back(in_general(advice.say));
  }
  return sentences;
}

std::string kind_of(const Rule& rule) {
  return format("{}, {}, {} confidence", id_of(rule.role), id_of(rule.severity), id_of(rule.confidence));
}

void add_rule(Screen& screen, const Rule& rule) {
  screen.label("Rule").prose(format("{} ({}; {})", rule.id, id_of(rule.cause), kind_of(rule)), Tone::strong);
  screen.label("Says").prose(in_general(rule.summary));
  if (!rule.explanation.empty()) screen.label("Why").prose(rule.explanation);
  const auto remedies = advice_of(rule);
  for (const auto& advice : remedies) screen.label(&advice == remedies.data() ? "Try" : "Or").prose(advice);
  for (const auto& example : rule.matches) {
    screen.label("Example");
    for (const auto line : lines_of(example)) screen.verbatim(line, Tone::faint);
  }
  for (const auto& pattern : rule.patterns) {
    if (&pattern == rule.patterns.data()) screen.label("Pattern");
    screen.verbatim(pattern, Tone::faint);
  }
  if (!rule.source.empty()) screen.label("Source").prose(rule.source);
}

/// Rules mark code with backticks, and the rest is plain text.
std::string with_code_spans(std::string_view text) {
  static const Pattern piece("( *)(?:(`[^`]+`)|([^`]*[^` ]|`))");
  return piece.replace(text, [](const Match& match) {
    return std::string(match[1]) + printable(match[2]) + Markdown::escaped_text(match[3]);
  });
}

std::string section_for(const Rule& rule) {
  auto section = format("\n### {}\n\n{}", rule.id, with_code_spans(in_general(rule.summary)));
  section += rule.explanation.empty() ? "\n" : format("\n{}\n", with_code_spans(rule.explanation));
  if (!rule.matches.empty()) section += "\n" + Markdown::fenced(rule.matches.front());
  section += "\n";
  for (const auto& advice : advice_of(rule)) section += format("- {}\n", with_code_spans(advice));
  return section + format("- *{}. {}*\n", kind_of(rule),
                          with_code_spans(rule.source.empty() ? "No source." : rule.source));
}

}  // namespace

std::string rule_list_on_screen(const Rules& rules, Style style) {
  std::vector<Strings> rows{{"Cause", "Rule", "Role"}};
  for (const auto* rule : rules) {
    rows.push_back({std::string(id_of(rule->cause)), rule->id, std::string(id_of(rule->role))});
  }
  return Screen(style).table(rows).text();
}

std::string rules_on_screen(const Rules& rules, Style style) {
  Screen screen(style);
  for (const auto* rule : rules) {
    if (rule != rules.front()) screen.blank();
    add_rule(screen, *rule);
  }
  return screen.text();
}

std::string rules_in_markdown(const Rules& rules) {
  std::string page =
      "# Rules\n\nWhat `warpmend explain` recognises, by cause. `warpmend rules --format markdown` writes "
      "this page from\n"
      "`data/rules`; [writing-rules.md](writing-rules.md) says how to add to it. Words in capitals are "
      "filled in from\n"
      "the log.\n";
  const Rule* previous = nullptr;
  for (const auto* rule : rules) {
    if (!previous || previous->cause != rule->cause) page += format("\n## Cause: {}\n", id_of(rule->cause));
    page += section_for(*rule);
    previous = rule;
  }
  return page;
}

std::string rules_in_json(const Rules& rules, const std::vector<Finding>& findings) {
  auto report = start_report(findings);
  report["rules"] = Json::array();
  for (const auto* rule : rules) {
    report["rules"].push_back({{"id", rule->id},
                               {"cause", id_of(rule->cause)},
                               {"role", id_of(rule->role)},
                               {"summary", in_general(rule->summary)},
                               {"explanation", rule->explanation},
                               {"remedies", advice_of(*rule)},
                               {"source", rule->source},
                               {"patterns", rule->patterns},
                               {"matches", rule->matches},
                               {"ignores", rule->ignores}});
  }
  return dump_report(report);
}

}  // namespace warpmend
