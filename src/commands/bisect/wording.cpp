#include "commands/bisect/wording.hpp"

#include "util/enums.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

std::string culprit_in_words(const Bisection& report) {
  const auto& culprit = report.culprit;
  if (!culprit.commit.empty())
    return format("The first bad commit is {}: {}.", culprit.commit_title, report.problem);
  Strings causes;
  if (!culprit.toolchain.empty()) causes.push_back("with " + culprit.toolchain);
  if (!culprit.flags.empty()) causes.push_back("with " + join(culprit.flags, " "));
  if (!culprit.missing_flags.empty()) causes.push_back("without " + join(culprit.missing_flags, " "));
  return format(
      "When {} compiled {}, {}.{}",
      culprit.files.empty()
          ? "the project is"
          : format("{} {}", list_in_words(culprit.files, 6), culprit.files.size() > 1 ? "are" : "is"),
      list_in_words(causes), report.problem,
      culprit.stage.empty()
          ? ""
          : format(" The difference arises in {}.", culprit.stage == "ptxas" ? "ptxas" : "the front end"));
}

Finding culprit_finding(const Bisection& report, const Finding& cause) {
  const auto& culprit = report.culprit;
  Finding finding{.cause = cause.cause,
                  .rule = "bisect-culprit",
                  .summary = culprit_in_words(report),
                  .evidence = cause.evidence,
                  .count = 1};
  if (report.symptom != Symptom::build_failed && culprit.commit.empty() &&
      cause.cause == Cause::not_gpu_related) {
    // Undefined behaviour in the project would look the same.
    finding.cause =
        culprit.toolchain.empty() && culprit.stage.empty() ? Cause::compiler_flag : Cause::compiler_bug;
    if (finding.cause == Cause::compiler_bug) {
      finding.confidence = Confidence::medium;
      finding.summary +=
          " That is a compiler bug, unless the code relies on undefined behaviour or on rounding.";
    }
  }
  if (!culprit.files.empty()) finding.file = culprit.files.front();
  if (report.workaround)
    finding.remedies.push_back({.summary = report.workaround->in_words(),
                                .status = Verdict::verified,
                                .detail = "built and passed"});
  if (!culprit.commit.empty())
    finding.remedies.push_back(
        {.summary = "See what it changed:", .command = "git show " + culprit.commit.substr(0, 12)});
  return finding;
}

}  // namespace

std::string_view id_of(Symptom symptom) {
  switch (symptom) {
    case Symptom::none: return "none";
    case Symptom::build_failed: return "build-failed";
    case Symptom::test_failed: return "test-failed";
    case Symptom::output_changed: return "output-changed";
    case Symptom::untestable: return "untestable";
  }
  unreachable();
}

std::string_view id_of(BisectOutcome outcome) {
  switch (outcome) {
    case BisectOutcome::found: return "found";
    case BisectOutcome::good_end_fails: return "good-end-fails";
    case BisectOutcome::bad_end_passes: return "bad-end-passes";
    case BisectOutcome::could_not_tell: return "could-not-tell";
  }
  unreachable();
}

std::string BisectWorkaround::in_words() const {
  const auto what = files.empty() ? "Build the project" : "Compile " + list_in_words(files, 8);
  if (!toolchain.empty()) return format("{} with {}", what, toolchain);
  if (flags.empty()) return format("{} without {}", what, join(dropped_flags, " "));
  return format("{} with {}{}", what, join(flags, " "),
                dropped_flags.empty() ? "" : " instead of " + join(dropped_flags, " "));
}

std::vector<Finding> findings_of(const Bisection& report, Finding cause) {
  std::vector<Finding> findings;
  const bool says_more = cause.basis != Basis::exit_status;
  if (report.outcome == BisectOutcome::found) {
    findings.push_back(culprit_finding(report, cause));
    cause.evidence.clear();
    if (says_more) findings.push_back(std::move(cause));
  } else if (report.outcome == BisectOutcome::bad_end_passes) {
    findings.push_back(
        {.severity = Severity::warning,
         .rule = "bad-end-passes",
         .summary = format("There is nothing to narrow: the bad end, {}, passed every time.", report.bad),
         .remedies = {
             {.summary = "For a rare fault, raise --runs. For a changed result, name it with --output."}}});
  } else {
    if (report.outcome == BisectOutcome::good_end_fails)
      cause.summary = format("The good end, {}, fails too. {}", report.good, cause.summary);
    findings.push_back(std::move(cause));
  }
  for (const auto& note : report.notes)
    findings.push_back({.severity = Severity::note, .rule = "bisect-limit", .summary = note});
  return findings;
}

}  // namespace warpmend
