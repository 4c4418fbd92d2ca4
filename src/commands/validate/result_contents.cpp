#include "commands/validate/result_contents.hpp"

#include <algorithm>

#include "commands/validate/suite.hpp"
#include "numerics/compare.hpp"
#include "os/scratch.hpp"
#include "util/format.hpp"

namespace warpmend {
namespace {

constexpr std::size_t largest_result = 16 * mebibyte;

Result<Comparison> compare_pair(const ResultContent& reference, const ResultContent& candidate,
                                const Path& parent) {
  const auto scratch = Scratch::create_in(parent);
  if (!scratch) return fail(scratch.error());
  const auto& rule = reference.rule;
  const auto ours = "reference/" + rule.file;
  const auto theirs = "candidate/" + rule.file;
  return write_files({{ours, reference.bytes}, {theirs, candidate.bytes}}, scratch->path())
      .and_then([&] {
        return compare_results(scratch->path() / ours, scratch->path() / theirs,
                               {.tolerance = rule.tolerance, .spikes = rule.spikes});
      })
      .map_error([&](const Error& error) {
        return Error{replace_all(error.message, scratch->path().string() + "/", "")};
      });
}

std::vector<CrossCheck> check_against(const TestResult& reference,
                                      const std::vector<const TestResult*>& passed, const Path& scratch) {
  std::vector<CrossCheck> checks;
  for (const auto* other : passed) {
    if (other == &reference) continue;
    auto [agreement, detail] = compare_contents(reference.contents, other->contents, scratch);
    checks.push_back({reference.test, reference.toolchain, other->toolchain, agreement, std::move(detail)});
  }
  return checks;
}

}  // namespace

Result<std::vector<ResultContent>> read_contents(const std::vector<ResultRule>& rules, const Path& folder) {
  std::vector<ResultContent> contents;
  for (const auto& rule : rules) {
    if (!is_file(folder / rule.file)) return fail(format("it did not write {}", rule.file));
    auto bytes = read_file(folder / rule.file, largest_result);
    if (!bytes) return fail(replace_all(bytes.error().message, folder.string() + "/", ""));
    contents.push_back({rule, std::move(*bytes)});
  }
  return contents;
}

ContentAgreement compare_contents(const std::vector<ResultContent>& reference,
                                  const std::vector<ResultContent>& candidate, const Path& scratch) {
  ContentAgreement least;
  for (const auto& ours : reference) {
    const auto& file = ours.rule.file;
    const auto theirs =
        std::ranges::find(candidate, file, [](const auto& content) { return content.rule.file; });
    if (theirs == candidate.end()) return {Agreement::different, file + " is missing"};
    const auto comparison = compare_pair(ours, *theirs, scratch);
    if (!comparison) return {Agreement::different, comparison.error().message};
    if (comparison->agreement <= least.agreement) continue;
    const auto part = std::ranges::max_element(comparison->parts, {}, &ComparedPart::agreement);
    least = {comparison->agreement, format("{}: {}", file, difference_in_words(*part))};
  }
  return least;
}

std::vector<CrossCheck> cross_check(const Validation& validation, const Path& scratch) {
  const auto disagreements = [](const std::vector<CrossCheck>& checks) {
    return static_cast<std::size_t>(std::ranges::count(checks, Agreement::different, &CrossCheck::agreement));
  };
  std::vector<CrossCheck> all;
  for (const auto* test : validation.tests()) {
    std::vector<const TestResult*> passed;
    for (const auto& result : validation.results) {
      if (result.test == test->test && result.outcome.passed() && !result.contents.empty())
        passed.push_back(&result);
    }
    std::vector<CrossCheck> best;
    for (const auto* reference : passed) {
      auto checks = check_against(*reference, passed, scratch);
      if (best.empty() || disagreements(checks) < disagreements(best)) best = std::move(checks);
      if (2 * disagreements(best) < passed.size()) break;
    }
    all.insert(all.end(), best.begin(), best.end());
  }
  return all;
}

}  // namespace warpmend
