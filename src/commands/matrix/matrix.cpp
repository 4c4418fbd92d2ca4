#include "commands/matrix/matrix.hpp"

#include <algorithm>

#include "commands/matrix/conclusions.hpp"
#include "commands/matrix/job_keys.hpp"
#include "commands/matrix/local_run.hpp"
#include "commands/matrix/planning.hpp"
#include "commands/matrix/slurm_run.hpp"
#include "os/interrupt.hpp"
#include "toolchain/data_folders.hpp"
#include "util/enums.hpp"
#include "util/format.hpp"

namespace warpmend {

std::string_view id_of(CellStatus status) {
  switch (status) {
    case CellStatus::pass: return "pass";
    case CellStatus::build_failed: return "build-failed";
    case CellStatus::test_failed: return "test-failed";
    case CellStatus::skipped: return "skipped";
  }
  unreachable();
}

std::string_view id_of(CellSkip skip) {
  switch (skip) {
    case CellSkip::none: return "";
    case CellSkip::known_bad: return "known-bad";
    case CellSkip::not_installed: return "not-installed";
    case CellSkip::blocked: return "blocked";
    case CellSkip::lost: return "lost";
    case CellSkip::timed_out: return "timed-out";
    case CellSkip::pre_empted: return "pre-empted";
    case CellSkip::cancelled: return "cancelled";
    case CellSkip::out_of_memory: return "out-of-memory";
  }
  unreachable();
}

std::string_view id_of(WorkaroundNeed need) {
  switch (need) {
    case WorkaroundNeed::needed: return "needed";
    case WorkaroundNeed::no_longer_needed: return "no-longer-needed";
    case WorkaroundNeed::too_few_runs: return "too-few-runs";
    case WorkaroundNeed::does_not_help: return "does-not-help";
    case WorkaroundNeed::not_run: return "not-run";
  }
  unreachable();
}

std::string MatrixCell::setup_in_words() const {
  Strings parts;
  for (const auto& [axis, value, is_option] : setup) {
    if (is_option || !value.empty()) parts.push_back(is_option ? format("{}={}", axis, value) : value);
  }
  return join(parts, ", ");
}

std::string MatrixCell::title() const {
  const auto words = setup_in_words();
  return words.empty() ? toolchain : format("{} ({})", toolchain, words);
}

std::optional<SandboxKind> Matrix::sandbox() const {
  std::optional<SandboxKind> weakest;
  for (const auto& cell : cells) {
    if (cell.status != CellStatus::skipped) weakest = std::max(weakest, std::optional(cell.record.sandbox));
  }
  return weakest;
}

bool Matrix::has_failure() const {
  return std::ranges::any_of(cells, [](const MatrixCell& cell) {
    return cell.status == CellStatus::build_failed || cell.status == CellStatus::test_failed;
  });
}

bool Matrix::is_incomplete() const {
  return std::ranges::all_of(cells, [](const auto& cell) { return cell.status == CellStatus::skipped; }) ||
         std::ranges::any_of(cells,
                             [](const auto& cell) { return cell.not_run.kind > CellSkip::known_bad; }) ||
         std::ranges::any_of(jobs, [](const auto& job) { return job.not_run.kind != CellSkip::none; });
}

Result<Matrix> run_matrix(const ProjectSettings& settings, bool fresh, std::optional<SandboxKind> sandbox,
                          const Environment& environment, Progress& progress) {
  const auto data = data_folders(environment, settings.folder());
  const auto catalog = Catalog::load(data);
  if (!catalog) return fail(catalog.error());
  const auto judging = JudgingRules::from(settings);
  const auto local = LocalLimits::from(settings);
  const auto slurm = SlurmOptions::from(settings);
  if (const auto sound = settings.status(); !sound) return fail(sound.error());
  auto store = CellStore::open(settings, environment, progress);
  if (!store) return fail(store.error());

  progress.step("Looking at the project and the toolchains");
  auto matrix = plan_matrix(settings, *catalog, environment, store->folder());
  if (!matrix) return matrix;
  const auto project = survey_project(matrix->commands, environment, store->folder());
  assign_keys(*matrix, project, settings);

  JobList waiting;
  for (auto& job : matrix->jobs) {
    if (fresh) store->forget(job.key);
    if (!store->is_current(job.key)) waiting.push_back(&job);
  }
  matrix->reused_jobs = matrix->jobs.size() - waiting.size();
  const auto run_waiting = [&](const std::shared_ptr<SandboxChoice>& choice) {
    for (auto* job : waiting) job->plan.sandbox = choice->kind();
    return slurm ? run_on_slurm(waiting, *store, *slurm, environment, progress)
                 : run_locally(waiting, *store, local, {project, choice, matrix->commands.test}, progress);
  };
  const auto ran =
      waiting.empty() && !slurm
          ? Result<>()
          : SandboxChoice::find({sandbox, project.inventory.roots, slurm.has_value()}, environment, progress)
                .and_then(run_waiting);
  if (interrupted()) return fail("interrupted; the same command goes on from the cells that are finished");
  if (!ran) return fail(ran.error());
  progress.step("Reading the results");
  return conclude_matrix(*matrix, *store, judging, *catalog, data).map([&] { return std::move(*matrix); });
}

}  // namespace warpmend
