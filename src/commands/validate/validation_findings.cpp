#include "commands/validate/validation_findings.hpp"

#include <algorithm>
#include <map>

#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/shell_quote.hpp"

namespace warpmend {
namespace {

using Failures = std::vector<const TestResult*>;

Strings toolchains_of(const Failures& failures) {
  return mapped(failures, [](const TestResult* result) { return result->toolchain; });
}

bool failed_to_build(const TestResult& result) {
  const auto* trial = result.failed_trial();
  return trial != nullptr && trial->program.empty();
}

/// Verified only if it passes wherever the test fails.
Remedy variant_remedy(std::string summary, BuildVariant variant, const Failures& failures) {
  Strings still_failing;
  bool all_pass = true;
  bool all_compile = true;
  for (const auto* result : failures) {
    const auto* trial = result->trial(variant);
    all_pass = all_pass && trial != nullptr && trial->outcome.passed();
    all_compile = all_compile && trial != nullptr && !trial->program.empty() && failed_to_build(*result);
    if (trial && trial->outcome.failed()) still_failing.push_back(result->toolchain);
  }
  if (!still_failing.empty())
    return {std::move(summary), "", Verdict::refuted, "fails with " + list_in_words(still_failing)};
  if (all_compile && !all_pass)
    return {std::move(summary), "", Verdict::verified, "compiles, but was not run"};
  return {std::move(summary), "", all_pass ? Verdict::verified : Verdict::untested};
}

std::vector<Remedy> remedies_for(const Failures& failures, const Validation& validation) {
  const auto& first = *failures.front();
  std::vector<Remedy> remedies;
  if (!first.workaround.empty()) {
    remedies.push_back(variant_remedy(format("The test's workaround, {}", shell_join(first.workaround)),
                                      BuildVariant::workaround, failures));
  }
  if (first.stage == "ptxas" && first.workaround != Strings{"-Xptxas", "-O0"})
    remedies.push_back(variant_remedy("Compile with -Xptxas -O0", BuildVariant::ptxas_off, failures));
  Strings passing;
  for (const auto& result : validation.results) {
    if (result.test == first.test && result.outcome.passed()) passing.push_back(result.toolchain);
  }
  if (!passing.empty())
    remedies.push_back(
        {"Use " + replace_all(list_in_words(passing), " and ", " or "), "", Verdict::verified});
  if (const auto* bug = validation.bug(first.bug)) {
    const bool only_repeats = !first.workaround.empty() &&
                              contains(bug->remedy, shell_join(first.workaround)) &&
                              !contains(bug->remedy, " or ");
    if (!only_repeats) remedies.push_back({bug->remedy});
  }
  return remedies;
}

std::string what_happens(const TestResult& result) {
  const bool crashes = result.outcome.status == TestStatus::crash;
  if (failed_to_build(result)) return crashes ? "crashes the compiler" : "does not compile";
  if (crashes && result.outcome.reason.starts_with("it was still running")) return "hangs";
  return crashes ? "crashes" : "gives wrong values";
}

Finding failure_finding(const Failures& failures, const Validation& validation) {
  const auto& first = *failures.front();
  const auto* bug = validation.bug(first.bug);
  const bool is_compilers_crash = failed_to_build(first) && first.outcome.status == TestStatus::crash;
  // Where no variant passes, the test itself or the machine may be at fault.
  const bool is_certain = is_compilers_crash || bug != nullptr || first.stage == "ptxas";
  Finding finding{.cause = is_compilers_crash ? Cause::compiler_crash : Cause::compiler_bug,
                  .severity = first.change == StatusChange::known_failure ? Severity::note : Severity::error,
                  .confidence = is_certain ? Confidence::high : Confidence::low,
                  .rule = first.test,
                  .summary = format("{} {} with {}{}.", first.test, what_happens(first),
                                    list_in_words(toolchains_of(failures), 6),
                                    first.stage.empty() ? "" : format(" (stage: {})", first.stage)),
                  .evidence = {{first.outcome.reason}, {"it checks: " + first.summary}},
                  .remedies = remedies_for(failures, validation),
                  .count = failures.size()};
  if (first.stage == "intermittent" && !bug) finding.cause = Cause::nondeterminism;
  if (first.change == StatusChange::broken) finding.summary += " It passed in the baseline.";
  if (first.change == StatusChange::known_failure) finding.summary += " It failed in the baseline too.";
  if (bug) finding.evidence.push_back({format("seen in {}: {}", affected_in_words(*bug), bug->source)});
  return finding;
}

Finding disagreement_finding(const CrossCheck& check) {
  return {.cause = Cause::compiler_bug,
          .severity = check.is_known ? Severity::note : Severity::error,
          .confidence = Confidence::low,
          .rule = "toolchains-disagree",
          .summary = format("{} passes its own checks with {} and {}, but their results differ.", check.test,
                            check.reference, check.toolchain),
          .evidence = {{check.detail}},
          .count = 1};
}

void add_blocked(std::vector<Finding>& findings, const Validation& validation) {
  std::map<std::string, Failures> by_reason;
  for (const auto& result : validation.results) {
    if (result.outcome.skip == SkipKind::blocked) by_reason[result.outcome.reason].push_back(&result);
  }
  for (const auto& [reason, results] : by_reason) {
    Strings toolchains;
    for (const auto* result : results) add_unique(toolchains, result->toolchain);
    Finding finding{
        .cause = contains(reason, "is not installed") ? Cause::toolkit_not_found : Cause::not_gpu_related,
        .severity = Severity::note,
        .rule = "not-tried",
        .summary = format("Skipped {} of {}: {}.", counted(results.size(), "test"), list_in_words(toolchains),
                          reason),
        .count = results.size(),
        .basis = Basis::omission};
    if (contains(reason, "no GPU")) {
      finding.cause = Cause::no_device;
      finding.remedies = {{"Build here with --build-only DIR --gpu GPU, and run there with --run-only DIR."}};
    }
    findings.push_back(std::move(finding));
  }
}

}  // namespace

std::string affected_in_words(const CompilerBug& bug) {
  auto words = bug.compiler;
  if (bug.versions.first) words += " from " + bug.versions.first->text();
  if (bug.versions.first_after) words += " to just before " + bug.versions.first_after->text();
  return words;
}

std::vector<Finding> findings_of(const Validation& validation) {
  std::vector<Finding> findings;
  auto tests = validation.tests();
  // A workload that fails matters more than a known bug that is still there.
  std::ranges::stable_sort(tests, std::greater(), &TestResult::group);
  for (const auto* test : tests) {
    std::map<std::tuple<StatusChange, std::string, std::string>, Failures> alike;
    for (const auto& result : validation.results) {
      if (result.test == test->test && result.outcome.failed())
        alike[{result.change, what_happens(result), result.stage}].push_back(&result);
    }
    for (const auto& [kind, failures] : alike) findings.push_back(failure_finding(failures, validation));
  }
  for (const auto& check : validation.cross_checks) {
    if (check.agreement == Agreement::different) findings.push_back(disagreement_finding(check));
  }
  add_blocked(findings, validation);
  std::ranges::stable_sort(findings, {}, &Finding::severity);
  return findings;
}

}  // namespace warpmend
