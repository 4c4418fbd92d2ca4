#include "commands/matrix/conclusions.hpp"

#include <algorithm>

#include "os/parallel.hpp"
#include "trial/judgement.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

/// A stored job, with its outputs held against the reference's.
struct JudgedJob {
  std::optional<TrialRecord> record;
  std::optional<OutputVerdict> outputs;
  RunCount count;

  bool is_built() const { return record && record->build_problem.empty(); }
};

JudgedJob judge_job(const CellStore& store, const MatrixJob& job, const Path& reference,
                    const CompareOptions& options) {
  JudgedJob judged{store.result(job.key)};
  if (!judged.is_built()) return judged;
  judged.count = {judged.record->runs, judged.record->failed_runs};
  for (int run = 0; run < judged.record->runs && !reference.empty(); ++run) {
    const auto outputs = store.job(job.key).outputs(run);
    if (!is_folder(outputs)) continue;
    const auto verdict = judge_outputs(reference, outputs, options);
    judged.count.failures += verdict.finding ? 1 : 0;
    if (!judged.outputs || verdict.agreement > judged.outputs->agreement) judged.outputs = verdict;
  }
  return judged;
}

/// Such a pass says nothing about the compilers or flags that the cell asks for.
bool passed_unsteered(const JudgedJob& judged, const TrialPlan& plan) {
  return judged.is_built() && judged.record->failed_runs == 0 && judged.record->compiles == 0 &&
         plan.overrides != CompilerOverride();
}

/// The folder of the reference's outputs. Unless one is named, it is the first cell that passed.
Path choose_reference(Matrix& matrix, const CellStore& store) {
  const auto named = std::exchange(matrix.reference, std::nullopt);
  for (std::size_t i = 0; i < matrix.cells.size() && !matrix.commands.outputs.empty(); ++i) {
    if (matrix.cells[i].jobs.empty() || named.value_or(i) != i) continue;
    const auto& key = matrix.jobs[matrix.cells[i].jobs.front()].key;
    if (const auto record = store.result(key); !record || record->runs == 0 || record->failed_runs > 0)
      continue;
    matrix.reference = i;
    return store.job(key).outputs(0);
  }
  if (named && !matrix.commands.outputs.empty()) {
    matrix.findings.push_back(
        {.severity = Severity::warning,
         .rule = "no-reference",
         .summary = format("No outputs were compared, as the reference {} did not pass.",
                           matrix.cells[*named].title())});
  }
  return {};
}

std::string test_failure_in_words(const TrialRecord& record) {
  Strings failed;
  for (const auto& each : record.cases) {
    if (each.status == CaseStatus::fail) failed.push_back(each.name);
  }
  return format("the test {}{}{}", record.test_problem,
                record.runs > 1 ? format(" in {} of {} runs", record.failed_runs, record.runs) : "",
                failed.empty() ? "" : format("; {} failed", list_in_words(failed)));
}

void set_status(MatrixCell& cell, const JudgedJob& judged, const JobFolder& folder) {
  cell.record = *judged.record;
  cell.logs = {folder.build_log()};
  cell.status = CellStatus::build_failed;
  cell.reason = "the build " + cell.record.build_problem;
  if (!judged.is_built()) return;
  cell.logs.push_back(folder.test_log());
  cell.status = judged.count.failures > 0 ? CellStatus::test_failed : CellStatus::pass;
  cell.reason = cell.record.failed_runs > 0 ? test_failure_in_words(cell.record) : "";
  if (judged.outputs) cell.outputs = judged.outputs->agreement;
  if (cell.status == CellStatus::pass || !cell.reason.empty()) return;
  cell.reason = "its outputs differ from the reference's";
  cell.cause = judged.outputs->finding;
}

WorkaroundResult judge_workaround(const JudgedJob& with, const JudgedJob& without, bool has_runs,
                                  const FaultKnowledge& fault) {
  if (!with.record || !without.record) return {};
  if (with.is_built() && without.is_built() && has_runs) return judge_need(with.count, without.count, fault);
  WorkaroundResult result{WorkaroundNeed::does_not_help, with.count, without.count,
                          "it fails with and without"};
  if (without.is_built() && without.count.failures == 0) {
    result.need = WorkaroundNeed::no_longer_needed;
    result.detail = with.is_built() ? "it builds without" : "it works without, and does not build with it";
  } else if (without.record->build_problem.starts_with("could not apply")) {
    result = {.detail = "the build " + without.record->build_problem};
  } else if (with.is_built() && (!without.is_built() || with.count.failures == 0)) {
    result.need = WorkaroundNeed::needed;
    result.detail = without.is_built() ? "the outputs differ without it" : "the build fails without it";
  }
  return result;
}

void judge_workarounds(Matrix& matrix, const std::vector<JudgedJob>& judged, const FaultKnowledge& stated) {
  for (std::size_t i = 1; i <= matrix.workarounds.size(); ++i) {
    auto fault = stated;
    for (const auto& cell : matrix.cells) {
      if (cell.status == CellStatus::pass && judged[cell.jobs[i]].count.failures > 0)
        fault.seen += judged[cell.jobs[i]].count;
    }
    for (auto& cell : matrix.cells) {
      auto& result = cell.workarounds.emplace_back();
      if (cell.jobs.empty()) continue;
      result = judge_workaround(judged[cell.jobs.front()], judged[cell.jobs[i]],
                                !matrix.commands.test.empty(), fault);
      if (const auto& not_run = matrix.jobs[cell.jobs[i]].not_run) result.detail = not_run.reason;
    }
  }
}

/// One finding for each cause, which names the cells that have it.
std::vector<Finding> merged_findings(const Matrix& matrix) {
  std::vector<Finding> findings;
  std::vector<Strings> cells;
  std::map<std::string, std::size_t> places;
  for (const auto& cell : matrix.cells) {
    if (!cell.cause) continue;
    const auto [place, is_new] = places.try_emplace(cell.cause->rule + cell.cause->summary, findings.size());
    if (is_new) findings.push_back(*cell.cause);
    cells.resize(findings.size());
    cells[place->second].push_back(cell.title());
  }
  for (std::size_t i = 0; i < findings.size(); ++i)
    findings[i].summary = format("With {}: {}", list_in_words(cells[i], 3), findings[i].summary);
  return findings;
}

}  // namespace

JudgingRules JudgingRules::from(const ProjectSettings& settings) {
  return {settings.compare_options(),
          {.rate = settings.number("failure_rate", 0.001, 1),
           .confidence = settings.number("confidence", 0.5, 0.9999).value_or(0.95)}};
}

Result<> conclude_matrix(Matrix& matrix, const CellStore& store, const JudgingRules& rules,
                         const Catalog& catalog, const DataFolders& data_folders) {
  const auto reference = choose_reference(matrix, store);
  std::vector<JudgedJob> judged(matrix.jobs.size());
  parallel_for(judged.size(), usable_cores(), [&](std::size_t i) {
    judged[i] = judge_job(store, matrix.jobs[i], reference, rules.compare);
  });
  for (auto& cell : matrix.cells) {
    if (!cell.jobs.empty()) {
      const auto& job = matrix.jobs[cell.jobs.front()];
      const auto& own = judged[cell.jobs.front()];
      if (own.record && !passed_unsteered(own, job.plan)) {
        set_status(cell, own, store.job(job.key));
        continue;
      }
      cell.not_run = job.not_run ? job.not_run : NotRun{CellSkip::lost, "its stored result cannot be read"};
      if (own.record) {
        cell.not_run = {
            CellSkip::blocked,
            "no compile was seen, so nothing was built with the cell's compilers or flags; the build "
            "must compile from a fresh checkout, with a compiler that is not statically linked"};
        cell.jobs.clear();
      }
    }
    cell.reason = cell.not_run.reason;
  }
  judge_workarounds(matrix, judged, rules.fault);

  if (matrix.has_failure()) {
    const auto diagnoser = Diagnoser::load(catalog, data_folders);
    if (!diagnoser) return fail(diagnoser.error());
    parallel_for(matrix.cells.size(), usable_cores(), [&](std::size_t i) {
      auto& cell = matrix.cells[i];
      if (cell.status == CellStatus::pass || cell.status == CellStatus::skipped || cell.cause) return;
      cell.cause = root_cause(*diagnoser, read_start(cell.logs.back(), 16 * mebibyte),
                              "T" + cell.reason.substr(1), cell.compilers.get());
    });
  }
  auto findings = merged_findings(matrix);
  append(findings, matrix.findings);
  matrix.findings = std::move(findings);
  return {};
}

}  // namespace warpmend
