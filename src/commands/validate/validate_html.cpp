#include "commands/validate/validate_report.hpp"
#include "commands/validate/validation_findings.hpp"
#include "render/html_page.hpp"
#include "util/enums.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

Tone tone_of(const TestResult& result) {
  if (result.change == StatusChange::known_failure) return Tone::faint;
  switch (result.outcome.status) {
    case TestStatus::pass: return Tone::good;
    case TestStatus::fail: return Tone::bad;
    case TestStatus::crash: return Tone::caution;
    case TestStatus::skipped: return Tone::faint;
  }
  unreachable();
}

std::string anchor_of(const Validation& validation, const TestResult& result) {
  return format("result-{}", &result - validation.results.data());
}

Markup cell_html(const Validation& validation, const TestResult* result) {
  if (!result || result->outcome.skip == SkipKind::other_model) return html_text("small", "-");
  const auto badge = html_badge(cell_text(result), tone_of(*result));
  if (!result->outcome.failed()) return Markup::element("span", {{"title", result->outcome.reason}}, badge);
  return Markup::element(
      "a", {{"href", "#" + anchor_of(validation, *result)}, {"title", result->outcome.reason}}, badge);
}

Markup group_table(const Validation& validation, const std::string& group) {
  std::vector<std::vector<Markup>> rows{{Markup::text("Test")}};
  for (const auto& toolchain : validation.toolchains) rows.front().push_back(Markup::text(toolchain.name));
  for (const auto* test : table_rows(validation)) {
    if (test->group != group) continue;
    rows.push_back({html_text("div", test->test) + html_text("small", test->summary)});
    for (const auto& toolchain : validation.toolchains)
      rows.back().push_back(cell_html(validation, validation.result(toolchain.name, test->test)));
  }
  return html_text("h2", upper(group.substr(0, 1)) + group.substr(std::min<std::size_t>(group.size(), 1))) +
         html_table(rows);
}

Markup failure_html(const Validation& validation, const TestResult& result) {
  std::vector<std::pair<std::string, std::string>> facts{{"stage", result.stage}};
  for (const auto& trial : result.trials) {
    const auto name = id_of(trial.variant);
    facts.emplace_back(name, trial_in_words(trial).substr(name.size() + 2));
  }
  if (const auto* bug = validation.bug(result.bug)) facts.emplace_back("seen in", affected_in_words(*bug));
  auto html = Markup::element("h3", {{"id", anchor_of(validation, result)}},
                              Markup::text(format("{} with {}", result.test, result.toolchain))) +
              html_facts(facts);
  if (const auto* failed = result.failed_trial()) {
    html +=
        Markup::element("details", html_text("summary", "Command and output") +
                                       html_text("pre", format("$ {}\n{}", failed->command, failed->log)));
  }
  return html;
}

Markup verdict_badge(const Validation& validation) {
  if (validation.has_new_problem())
    return html_badge(validation.has_baseline ? "new failures" : "failures", Tone::bad);
  if (validation.is_incomplete()) return html_badge("incomplete", Tone::caution);
  const auto was_only_built = [](const TestResult& each) {
    return each.outcome.skip == SkipKind::not_run_yet;
  };
  if (std::ranges::any_of(validation.results, was_only_built))
    return html_badge("built, not run", Tone::caution);
  return html_badge(validation.has_baseline ? "no new failure" : "no failure", Tone::good);
}

}  // namespace

std::string validation_html(const Validation& validation) {
  std::vector<std::vector<Markup>> toolchains{
      {Markup::text("Toolchain"), Markup::text("Tests"), Markup::text("Compilers")}};
  for (const auto& toolchain : validation.toolchains) {
    toolchains.push_back({Markup::text(toolchain.name),
                          Markup::text(totals_in_words(validation, toolchain.name)),
                          html_text("small", toolchain_in_words(toolchain))});
  }
  auto body = Markup::element("h1", Markup::text("warpmend validate ") + verdict_badge(validation)) +
              html_table(toolchains) + html_facts(facts_of(validation));
  Strings groups;
  for (const auto* test : table_rows(validation)) add_unique(groups, test->group);
  for (const auto& group : groups) body += group_table(validation, group);
  if (!validation.findings.empty()) body += html_text("h2", "Findings") + html_findings(validation.findings);

  Markup failures;
  for (const auto& result : validation.results) {
    if (result.outcome.failed()) failures += failure_html(validation, result);
  }
  if (!failures.empty()) body += html_text("h2", "Each failure") + failures;
  return html_page("warpmend validate", body);
}

}  // namespace warpmend
