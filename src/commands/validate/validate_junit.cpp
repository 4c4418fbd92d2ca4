#include "commands/validate/validate_report.hpp"
#include "render/junit.hpp"
#include "util/enums.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

JunitOutcome junit_outcome(TestStatus status) {
  switch (status) {
    case TestStatus::pass: return JunitOutcome::passed;
    case TestStatus::fail: return JunitOutcome::failure;
    case TestStatus::crash: return JunitOutcome::error;
    case TestStatus::skipped: return JunitOutcome::skipped;
  }
  unreachable();
}

JunitCase case_of(const TestResult& result) {
  JunitCase test{.suite = result.toolchain,
                 .group = result.group,
                 .name = result.test,
                 .outcome = junit_outcome(result.outcome.status),
                 .message = result.outcome.reason,
                 .seconds = result.seconds};
  if (const auto* failed = result.failed_trial()) {
    test.output = format("stage: {}\n{}\n\n{}\n{}", result.stage,
                         join(mapped(result.trials, trial_in_words), "\n"), failed->command, failed->log);
  }
  if (result.change == StatusChange::known_failure) {
    test.outcome = JunitOutcome::skipped;
    test.message = "failed in the baseline too: " + test.message;
  }
  return test;
}

}  // namespace

std::string validation_junit(const Validation& validation) {
  auto cases = mapped(validation.results, case_of);
  for (const auto& check : validation.cross_checks) {
    const auto if_different = check.is_known ? JunitOutcome::skipped : JunitOutcome::failure;
    cases.push_back({.suite = check.toolchain,
                     .group = "agreement",
                     .name = format("{} against {}", check.test, check.reference),
                     .outcome = check.agreement == Agreement::different ? if_different : JunitOutcome::passed,
                     .message = check.detail});
  }
  return junit_xml("warpmend validate", cases);
}

}  // namespace warpmend
