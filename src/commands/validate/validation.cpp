#include "commands/validate/validation.hpp"

#include <algorithm>
#include <map>

#include "util/enums.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

template <typename Item, typename Test>
const Item* first_where(const std::vector<Item>& items, Test test) {
  const auto found = std::ranges::find_if(items, test);
  return found == items.end() ? nullptr : &*found;
}

}  // namespace

std::string_view id_of(TestStatus status) {
  switch (status) {
    case TestStatus::pass: return "pass";
    case TestStatus::fail: return "fail";
    case TestStatus::crash: return "crash";
    case TestStatus::skipped: return "skipped";
  }
  unreachable();
}

std::string_view id_of(BuildVariant variant) {
  switch (variant) {
    case BuildVariant::optimised: return "optimised";
    case BuildVariant::debug: return "debug";
    case BuildVariant::ptxas_off: return "ptxas-off";
    case BuildVariant::workaround: return "workaround";
  }
  unreachable();
}

std::string_view id_of(SkipKind kind) {
  switch (kind) {
    case SkipKind::none: return "";
    case SkipKind::other_model: return "other-model";
    case SkipKind::unsupported: return "unsupported";
    case SkipKind::blocked: return "blocked";
    case SkipKind::not_run_yet: return "not-run-yet";
  }
  unreachable();
}

std::string_view id_of(StatusChange change) {
  switch (change) {
    case StatusChange::none: return "";
    case StatusChange::fixed: return "fixed";
    case StatusChange::broken: return "broken";
    case StatusChange::new_failure: return "new";
    case StatusChange::known_failure: return "known";
  }
  unreachable();
}

const VariantTrial* TestResult::trial(BuildVariant variant) const {
  return first_where(trials, [&](const auto& each) { return each.variant == variant; });
}

const VariantTrial* TestResult::failed_trial() const {
  return first_where(
      trials, [](const auto& each) { return each.variant <= BuildVariant::debug && each.outcome.failed(); });
}

const TestResult* Validation::result(std::string_view toolchain, std::string_view test) const {
  return first_where(results,
                     [&](const auto& each) { return each.toolchain == toolchain && each.test == test; });
}

const CompilerBug* Validation::bug(std::string_view id) const {
  return first_where(bugs, [&](const auto& each) { return each.id == id; });
}

std::vector<const TestResult*> Validation::tests() const {
  std::map<std::pair<std::string, std::string>, const TestResult*> firsts;
  for (const auto& each : results) firsts.try_emplace({each.group, each.test}, &each);
  return mapped(firsts, [](const auto& entry) { return entry.second; });
}

bool Validation::has_new_problem() const {
  const auto is_new = [](const TestResult& each) {
    return each.outcome.failed() && each.change != StatusChange::known_failure;
  };
  const auto disagrees = [](const CrossCheck& check) {
    return check.agreement == Agreement::different && !check.is_known;
  };
  return std::ranges::any_of(results, is_new) || std::ranges::any_of(cross_checks, disagrees);
}

bool Validation::is_incomplete() const {
  const auto kinds = mapped(results, [](const TestResult& each) { return each.outcome.skip; });
  return has(kinds, SkipKind::blocked) || (!has(kinds, SkipKind::none) && !has(kinds, SkipKind::not_run_yet));
}

}  // namespace warpmend
