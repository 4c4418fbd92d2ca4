#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/finding.hpp"
#include "catalog/known_faults.hpp"
#include "commands/validate/test_manifest.hpp"
#include "sandbox/sandbox_kind.hpp"

namespace warpmend {

enum class TestStatus : std::uint8_t { pass, fail, crash, skipped };
/// The ways in which one test is built. `ptxas_off` is tried only after a failure.
enum class BuildVariant : std::uint8_t { optimised, debug, ptxas_off, workaround };
/// Why a test was skipped. Only `blocked` leaves the user's question open.
enum class SkipKind : std::uint8_t { none, other_model, unsupported, blocked, not_run_yet };
/// Against a baseline.
enum class StatusChange : std::uint8_t { none, fixed, broken, new_failure, known_failure };

std::string_view id_of(TestStatus status);
std::string_view id_of(BuildVariant variant);
std::string_view id_of(SkipKind kind);
std::string_view id_of(StatusChange change);

struct TestOutcome {
  TestStatus status = TestStatus::pass;
  SkipKind skip = SkipKind::none;
  std::string reason;

  static TestOutcome skipped(SkipKind kind, std::string why) {
    return {TestStatus::skipped, kind, std::move(why)};
  }
  bool passed() const { return status == TestStatus::pass; }
  bool failed() const { return status == TestStatus::fail || status == TestStatus::crash; }
};

/// What became of one variant of a test.
struct VariantTrial {
  BuildVariant variant = BuildVariant::optimised;
  TestOutcome outcome;
  /// To be run in the test's folder.
  std::string command;
  /// The program's name in bin/; empty when it was not built.
  std::string program;
  /// Entries of the form NAME=value that it runs with.
  Strings settings;
  /// The end of what the compiler or the program printed, unless it passed.
  std::string log;
  int runs = 0;
  int failed_runs = 0;
};

struct ResultContent {
  ResultRule rule;
  std::string bytes;
};

struct TestResult {
  std::string toolchain;
  std::string test;
  std::string group;
  std::string summary;
  std::string bug;
  Strings workaround;
  TestOutcome outcome;
  /// Where the fault lies, as far as the variants show: "ptxas".
  std::string stage;
  double seconds = 0;
  std::vector<VariantTrial> trials;
  /// What the first optimised run wrote, if the test passed.
  std::vector<ResultContent> contents;
  StatusChange change = StatusChange::none;

  const VariantTrial* trial(BuildVariant variant) const;
  /// The optimised or debug trial that decides a failure; null when neither failed.
  const VariantTrial* failed_trial() const;
};

struct ValidatedToolchain {
  std::string name;
  std::string title;
  /// What compiles the device code, as data/compiler-bugs.toml names it, and its version.
  std::string compiler;
  std::string version;
  Archs targets;
  /// Where it ran; empty without a GPU.
  std::string gpu;
  std::string driver;
};

/// One test's result files from two toolchains that both passed.
struct CrossCheck {
  std::string test;
  std::string reference;
  std::string toolchain;
  Agreement agreement = Agreement::identical;
  std::string detail;
  /// The baseline had this disagreement too.
  bool is_known = false;
};

struct Validation {
  std::vector<ValidatedToolchain> toolchains;
  std::vector<TestResult> results;
  std::vector<CrossCheck> cross_checks;
  bool has_baseline = false;
  /// Those that the results name.
  std::vector<CompilerBug> bugs;
  std::vector<Finding> findings;
  /// Set when a site's own tests ran.
  std::optional<SandboxKind> sandbox;

  const TestResult* result(std::string_view toolchain, std::string_view test) const;
  const CompilerBug* bug(std::string_view id) const;
  /// Each test's first result, by group and name.
  std::vector<const TestResult*> tests() const;
  /// Failures and disagreements, leaving aside those that the baseline had.
  bool has_new_problem() const;
  /// Something could not be tried for want of a GPU or a compiler, or nothing was tried at all.
  bool is_incomplete() const;
};

}  // namespace warpmend
