#include "commands/rules/rules_command.hpp"

#include <algorithm>
#include <memory>

#include "cli/shared_options.hpp"
#include "commands/rules/rule_reference.hpp"
#include "diagnose/rules/rule_book.hpp"
#include "diagnose/rules/rule_examples.hpp"
#include "os/files.hpp"
#include "render/findings_screen.hpp"
#include "toolchain/data_folders.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

Strings rules_formats() { return {"text", "markdown", "json"}; }

struct RulesOptions {
  std::string id;
  std::string format;
  bool check = false;
  bool json = false;
};

/// All rules by cause, or the one that `id` names, or else those of the cause that it names.
Result<Rules> chosen_rules(const RuleBook& book, const std::string& id) {
  auto rules = book.all();
  std::erase_if(rules, [](const Rule* rule) { return rule->role == Role::fact; });
  std::ranges::stable_sort(rules, {}, &Rule::cause);
  if (id.empty()) return rules;
  Rules of_cause;
  Strings similar;
  for (const auto* rule : rules) {
    if (rule->id == id) return Rules{rule};
    if (id_of(rule->cause) == id) of_cause.push_back(rule);
    if (contains(rule->id, id)) similar.push_back(rule->id);
  }
  if (!of_cause.empty()) return of_cause;
  return fail(
      format("no rule has the id or cause \"{}\"; {}", id,
             similar.empty() ? "`warpmend rules` lists them" : "there are " + list_in_words(similar, 6)));
}

Result<ExitStatus> check_examples(const Rules& rules, const Diagnoser& diagnoser, bool json, Style style) {
  std::vector<Finding> failures;
  std::size_t examples = 0;
  for (const auto* rule : rules) {
    append(failures, failed_examples(*rule, diagnoser));
    examples += rule->matches.size() + rule->ignores.size();
  }
  const auto status = failures.empty() ? ExitStatus::fine : ExitStatus::problem;
  if (json) return finish_with(rules_in_json({}, failures), status);
  Screen screen(style);
  add_findings(screen, failures);
  if (!failures.empty()) screen.blank();
  screen.label("Checked").prose(
      format("{} of {} hold.", examples - failures.size(), counted(examples, "example")));
  return finish_with(screen.text(), status);
}

Result<ExitStatus> show_rules(const RulesOptions& options, const Environment& environment) {
  const auto chosen = parse_format(options.format, options.json, rules_formats());
  if (!chosen) return fail(chosen.error());
  const bool json = *chosen == "json";
  const auto folders = data_folders(environment, current_folder());
  const auto catalog = Catalog::load(folders);
  if (!catalog) return fail(catalog.error());
  const auto diagnoser = Diagnoser::load(*catalog, folders);
  if (!diagnoser) return fail(diagnoser.error());
  const auto rules = chosen_rules(diagnoser->rules(), options.id);
  if (!rules) return fail(rules.error());

  const auto style = Style::for_stream(Stream::out, environment);
  if (options.check) {
    return check_examples(options.id.empty() ? diagnoser->rules().all() : *rules, *diagnoser, json, style);
  }
  if (json) return finish_with(rules_in_json(*rules, {}), ExitStatus::fine);
  if (*chosen == "markdown") return finish_with(rules_in_markdown(*rules), ExitStatus::fine);
  return finish_with(options.id.empty() ? rule_list_on_screen(*rules, style) : rules_on_screen(*rules, style),
                     ExitStatus::fine);
}

}  // namespace

Subcommand rules_command() {
  const auto options = std::make_shared<RulesOptions>();
  return {"rules",
          "List the rules that explain logs, or show one",
          "warpmend rules arch-removed",
          {{"id", &options->id, "A rule, or a cause to show all its rules", "ID"},
           {"--check", &options->check, "Run the rules' examples, those of your own rules included"},
           format_option(options->format, rules_formats(), "text, markdown or json"),
           json_option(options->json)},
          [options](const Environment& environment) { return show_rules(*options, environment); }};
}

}  // namespace warpmend
