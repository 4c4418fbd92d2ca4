#include "commands/matrix/workarounds.hpp"

#include <cmath>

#include "trial/repository.hpp"
#include "util/digest.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

// For a fault that no cell shows and whose rate nobody states.
constexpr double assumed_rate = 0.3;

bool applies(const PatchStep& step, bool exactly, const Environment& environment) {
  auto arguments = patch_arguments(step);
  append(arguments, {"--dry-run", exactly ? "--fuzz=0" : "--fuzz=2"});
  const auto finished = run({.arguments = arguments, .environment = environment, .folder = step.folder});
  return finished && finished->succeeded();
}

double chance_of_missing(const FaultKnowledge& fault, std::int64_t runs) {
  if (!fault.rate && fault.seen.failures > 0) return chance_of_hiding(fault.seen, runs);
  return std::pow(1 - fault.rate.value_or(assumed_rate), runs);
}

std::string fault_in_words(const FaultKnowledge& fault) {
  if (!fault.rate && fault.seen.failures > 0)
    return format("a fault that showed in {} of {} runs elsewhere", fault.seen.failures, fault.seen.runs);
  return format("a fault that shows in {:.3g}% of runs", 100 * fault.rate.value_or(assumed_rate));
}

}  // namespace

Result<PatchStep> fit_patch(const Path& file, const Path& folder, bool may_be_applied,
                            const Environment& environment) {
  if (const auto text = read_file(file, 256 * mebibyte); !text) return fail(text.error());
  if (!find_program("patch", environment))
    return fail("patches need the program `patch`, which is not on PATH");
  Paths folders{folder};
  if (const auto repository = Repository::around(folder, environment)) add_unique(folders, repository->top());
  std::vector<PatchStep> ways;
  for (const auto& place : folders) {
    for (const int strip : {1, 0}) {
      if (may_be_applied) ways.push_back({file, place, strip, true});
      ways.push_back({file, place, strip, false});
    }
  }
  for (const bool exactly : {true, false}) {
    for (const auto& way : ways) {
      if (applies(way, exactly, environment)) return way;
    }
  }
  return fail(format("{} does not apply to the project{}", file.filename().string(),
                     may_be_applied ? ", forwards or backwards" : ""));
}

Result<Workaround> Workaround::read(const std::string& text, const Path& folder, const Path& store,
                                    const Environment& environment) {
  if (trim(text).starts_with('-')) return Workaround{.flags = split_arguments(text)};
  const auto as_patch = [&](const Path& file) {
    return fit_patch(file, folder, true, environment).map([](const PatchStep& step) {
      return Workaround{.patch = step};
    });
  };
  if (const auto file = absolute_from(folder, text); is_file(file)) return as_patch(file);
  const auto changes = Repository::around(folder, environment).and_then([&](const Repository& repository) {
    return repository.resolve(text).and_then(
        [&](const std::string& commit) { return repository.changes_of(commit); });
  });
  if (!changes)
    return fail(
        format("\"{}\" is neither flags, nor a patch file, nor a commit: {}", text, changes.error().message));
  const auto file = store / (digest_of({*changes}) + ".patch");
  if (const auto written = write_file(file, *changes); !written) return fail(written.error());
  auto workaround = as_patch(file);
  if (!workaround)
    return fail(
        format("commit {} can be neither reverted nor applied cleanly; name it as a patch instead", text));
  return workaround;
}

void Workaround::put_in(TrialPlan& plan) const {
  append(plan.overrides.usual.flags, flags);
  if (patch && !patch->reversed) plan.patches.push_back(*patch);
}

void Workaround::take_out(TrialPlan& plan) const {
  append(plan.overrides.usual.dropped_flags, flags);
  if (patch && patch->reversed) plan.patches.push_back(*patch);
}

WorkaroundResult judge_need(RunCount with, RunCount without, const FaultKnowledge& fault) {
  const double risk = 1 - fault.confidence + 1e-9;
  WorkaroundResult result{.need = WorkaroundNeed::too_few_runs,
                          .with = with,
                          .without = without,
                          .detail = format("{} of {} runs fail without it, {} of {} with it",
                                           without.failures, without.runs, with.failures, with.runs)};
  if (without.failures == 0) {
    auto enough = without.runs;
    while (enough < most_test_runs && chance_of_missing(fault, enough) > risk) ++enough;
    if (chance_of_missing(fault, without.runs) <= risk) result.need = WorkaroundNeed::no_longer_needed;
    result.detail += enough == without.runs
                         ? format("; that rules out {}", fault_in_words(fault))
                         : format("; it takes --runs {} to rule out {}", enough, fault_in_words(fault));
  } else if (chance_of_coincidence(without, with) <= risk) {
    result.need = WorkaroundNeed::needed;
  } else if (with.failures == with.runs) {
    result.need = WorkaroundNeed::does_not_help;
  } else {
    result.detail += "; that may be chance, so raise --runs";
  }
  return result;
}

}  // namespace warpmend
