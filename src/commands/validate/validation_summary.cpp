#include "commands/validate/validation_summary.hpp"

#include <algorithm>

#include "commands/validate/result_contents.hpp"
#include "commands/validate/validation_findings.hpp"
#include "os/scratch.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

constexpr std::size_t most_results = 20'000;
constexpr std::size_t most_toolchains = 500;

void name_gpus(Validation& report) {
  for (auto& toolchain : report.toolchains) {
    const auto ending = " on " + toolchain.gpu;
    if (toolchain.gpu.empty() || toolchain.name.ends_with(ending)) continue;
    for (auto& result : report.results) {
      if (result.toolchain == toolchain.name) result.toolchain += ending;
    }
    toolchain.name += ending;
  }
}

void merge_into(Validation& merged, Validation report) {
  for (auto& toolchain : report.toolchains) {
    const auto old = std::ranges::find(merged.toolchains, toolchain.name, &ValidatedToolchain::name);
    if (old == merged.toolchains.end()) {
      merged.toolchains.push_back(std::move(toolchain));
    } else if (!toolchain.gpu.empty()) {
      *old = std::move(toolchain);
    }
  }
  for (auto& result : report.results) {
    const auto old = std::ranges::find_if(merged.results, [&](const auto& each) {
      return each.toolchain == result.toolchain && each.test == result.test;
    });
    if (old == merged.results.end()) {
      merged.results.push_back(std::move(result));
    } else if (result.outcome.status != TestStatus::skipped || old->outcome.skip > result.outcome.skip) {
      *old = std::move(result);
    }
  }
}

const TestResult* counterpart(const TestResult& result, const Validation& baseline) {
  if (const auto* same = baseline.result(result.toolchain, result.test)) return same;
  const TestResult* last = nullptr;
  for (const auto& old : baseline.results) {
    if (old.test == result.test && old.outcome.status != TestStatus::skipped) last = &old;
  }
  return last;
}

StatusChange change_from(const TestOutcome& old, const TestOutcome& now) {
  if (now.passed() && old.failed()) return StatusChange::fixed;
  if (!now.failed()) return StatusChange::none;
  if (old.failed()) return StatusChange::known_failure;
  return old.passed() ? StatusChange::broken : StatusChange::new_failure;
}

}  // namespace

Result<> check_size(const Validation& validation) {
  const auto cells = validation.toolchains.size() * validation.tests().size();
  if (std::max({cells, validation.results.size(), validation.cross_checks.size()}) > most_results)
    return fail(
        format("it is past the limit of {} results, counting each test on each toolchain", most_results));
  if (validation.toolchains.size() > most_toolchains)
    return fail(format("it is past the limit of {} toolchains", most_toolchains));
  return {};
}

Validation merge_validations(std::vector<Validation> reports) {
  Strings gpus;
  for (const auto& report : reports) {
    for (const auto& toolchain : report.toolchains) {
      if (!toolchain.gpu.empty()) add_unique(gpus, toolchain.gpu);
    }
  }
  Validation merged;
  for (auto& report : reports) {
    if (gpus.size() > 1) name_gpus(report);
    merge_into(merged, std::move(report));
  }
  return merged;
}

void apply_baseline(Validation& validation, const Validation& baseline) {
  validation.has_baseline = true;
  for (auto& result : validation.results) {
    const auto* old = counterpart(result, baseline);
    result.change = change_from(old ? old->outcome : TestOutcome{TestStatus::skipped}, result.outcome);
  }
  for (auto& check : validation.cross_checks) {
    check.is_known = std::ranges::any_of(baseline.cross_checks, [&](const CrossCheck& old) {
      return old.test == check.test && old.agreement == Agreement::different &&
             std::minmax(old.toolchain, old.reference) == std::minmax(check.toolchain, check.reference);
    });
  }
}

Result<> conclude(Validation& validation, const std::optional<Validation>& baseline,
                  const DataFolders& data_folders, const Environment& environment) {
  const auto scratch = Scratch::create(environment);
  if (!scratch) return fail(scratch.error());
  const auto known = KnownFaults::load(data_folders);
  if (!known) return fail(known.error());
  const auto named = mapped(validation.results, &TestResult::bug);
  std::ranges::copy_if(known->bugs, std::back_inserter(validation.bugs),
                       [&](const auto& bug) { return has(named, bug.id); });
  validation.cross_checks = cross_check(validation, scratch->path());
  if (baseline) apply_baseline(validation, *baseline);
  validation.findings = findings_of(validation);
  return {};
}

}  // namespace warpmend
