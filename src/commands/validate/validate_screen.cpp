#include <algorithm>
#include <map>

#include "commands/validate/validate_report.hpp"
#include "render/findings_screen.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

std::string changed_tests(const Validation& validation, StatusChange change) {
  Strings names;
  for (const auto& result : validation.results) {
    if (result.change != change) continue;
    names.push_back(validation.toolchains.size() == 1 ? result.test
                                                      : format("{} ({})", result.test, result.toolchain));
  }
  return list_in_words(names, 20);
}

std::string agreement_in_words(const std::vector<CrossCheck>& checks) {
  std::map<std::string, Agreement> least;
  for (const auto& check : checks) least[check.test] = std::max(least[check.test], check.agreement);
  Strings parts;
  for (const auto& [agreement, words] : {std::pair{Agreement::different, "differ"},
                                         {Agreement::within_tolerance, "agree within tolerance"},
                                         {Agreement::identical, "are identical"}}) {
    Strings tests;
    for (const auto& entry : least) {
      if (entry.second == agreement) tests.push_back(entry.first);
    }
    if (!tests.empty()) parts.push_back(format("{} for {}", words, list_in_words(tests, 8)));
  }
  return "results across toolchains " + join(parts, "; ");
}

/// Why a row was skipped, where the findings do not say it.
std::string note_for(const Validation& validation, const TestResult& row) {
  Strings stages;
  std::string reason;
  for (const auto& result : validation.results) {
    if (result.test != row.test) continue;
    if (!result.stage.empty()) add_unique(stages, result.stage);
    if (result.outcome.skip == SkipKind::unsupported) reason = shortened(result.outcome.reason, 50);
  }
  return stages.empty() ? reason : join(stages, ", ");
}

void add_table(Screen& screen, const Validation& validation) {
  std::vector<Strings> rows{{"Test"}};
  append(rows.front(), mapped(validation.toolchains, &ValidatedToolchain::name));
  rows.front().emplace_back("Stage or reason");
  std::string group;
  for (const auto* test : table_rows(validation)) {
    if (test->group != std::exchange(group, test->group)) rows.push_back({group});
    Strings row{"  " + test->test};
    for (const auto& toolchain : validation.toolchains)
      row.push_back(cell_text(validation.result(toolchain.name, test->test)));
    row.push_back(note_for(validation, *test));
    rows.push_back(std::move(row));
  }
  screen.table(rows).blank();
}

}  // namespace

std::string cell_text(const TestResult* result) {
  if (!result || result->outcome.skip == SkipKind::other_model) return "-";
  if (result->outcome.skip == SkipKind::not_run_yet) return "built";
  const std::string status(id_of(result->outcome.status));
  const auto shown =
      result->outcome.failed() && result->change != StatusChange::known_failure ? upper(status) : status;
  return result->change == StatusChange::none ? shown : format("{} ({})", shown, id_of(result->change));
}

std::string totals_in_words(const Validation& validation, std::string_view toolchain) {
  constexpr std::array words{"passed", "failed", "crashed", "skipped", "built"};
  std::array<std::size_t, words.size()> counts{};
  for (const auto& result : validation.results) {
    if (result.toolchain != toolchain || result.outcome.skip == SkipKind::other_model) continue;
    ++counts.at(result.outcome.skip == SkipKind::not_run_yet
                    ? words.size() - 1
                    : static_cast<std::size_t>(result.outcome.status));
  }
  Strings parts;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (counts.at(i) > 0) parts.push_back(format("{} {}", counts.at(i), words.at(i)));
  }
  return parts.empty() ? "none of these tests is for it" : list_in_words(parts, parts.size());
}

std::string toolchain_in_words(const ValidatedToolchain& toolchain) {
  if (toolchain.title.empty()) return "not found";
  auto words = format("{}, for {}", toolchain.title, archs_in_words(toolchain.targets));
  if (!toolchain.gpu.empty()) words += ", on " + toolchain.gpu;
  if (!toolchain.driver.empty()) words += " with driver " + toolchain.driver;
  return words;
}

std::string trial_in_words(const VariantTrial& trial) {
  const auto runs = trial.outcome.failed()
                        ? format(" in {} of {}", trial.failed_runs, counted(trial.runs, "run"))
                        : " in " + counted(trial.runs, "run");
  return format("{}: {}{}{}{}", id_of(trial.variant), id_of(trial.outcome.status), trial.runs > 0 ? runs : "",
                trial.outcome.reason.empty() ? "" : ": ", trial.outcome.reason);
}

std::vector<std::pair<std::string, std::string>> facts_of(const Validation& validation) {
  std::vector<std::pair<std::string, std::string>> facts;
  if (!validation.cross_checks.empty())
    facts.emplace_back("Across", agreement_in_words(validation.cross_checks));
  if (!validation.has_baseline) return facts;
  const auto before = facts.size();
  for (const auto& [change, label] : {std::pair{StatusChange::fixed, "Fixed"},
                                      {StatusChange::broken, "Broken"},
                                      {StatusChange::new_failure, "New"}}) {
    if (auto tests = changed_tests(validation, change); !tests.empty())
      facts.emplace_back(label, std::move(tests));
  }
  if (facts.size() == before) {
    facts.emplace_back("Changes", validation.is_incomplete() ? "none among the tests that could be tried"
                                                             : "none from the baseline");
  }
  return facts;
}

std::vector<const TestResult*> table_rows(const Validation& validation) {
  auto rows = validation.tests();
  const auto applies = [&](const TestResult* test) {
    return std::ranges::any_of(validation.results, [&](const TestResult& result) {
      return result.test == test->test && result.outcome.skip != SkipKind::other_model;
    });
  };
  std::erase_if(rows, std::not_fn(applies));
  return rows;
}

std::string validation_screen(const Validation& validation, Style style) {
  Screen screen(style);
  auto findings = validation.findings;
  // The table marks what the baseline had.
  std::erase_if(findings, [](const Finding& finding) {
    return finding.severity == Severity::note && finding.basis != Basis::omission;
  });
  add_findings(screen, findings);
  if (!findings.empty()) screen.blank();
  add_table(screen, validation);

  Strings others;
  for (const auto& result : validation.results) {
    if (result.outcome.skip == SkipKind::other_model) add_unique(others, result.outcome.reason);
  }
  if (table_rows(validation).size() < validation.tests().size())
    screen.label("Untried").prose(join(others, "; "));
  for (const auto& [label, text] : facts_of(validation)) screen.label(label).prose(text);
  if (validation.sandbox && validation.sandbox != SandboxKind::none)
    screen.label("Tests").prose(format("Ran {}.", sandbox_in_words(*validation.sandbox)), Tone::faint);
  if (validation.sandbox == SandboxKind::none)
    screen.label("Tests").prose("Ran with no sandbox.", Tone::faint);
  screen.label("Result");
  for (const auto& toolchain : validation.toolchains) {
    screen.prose(format("{}: {}", toolchain.name, totals_in_words(validation, toolchain.name)), Tone::strong);
    screen.verbatim("  " + toolchain_in_words(toolchain), Tone::faint);
  }
  return screen.text();
}

}  // namespace warpmend
