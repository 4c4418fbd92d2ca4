#include "commands/matrix/slurm_run.hpp"
#include "os/interrupt.hpp"
#include "os/own_process.hpp"
#include "trial/saved_forms.hpp"
#include "util/format.hpp"

namespace warpmend {
namespace {

Result<int> run_phase(const JobFolder& folder, const TrialPlan& plan, bool builds,
                      const Environment& environment) {
  Progress quiet;
  const auto project = survey_project(plan.commands, environment, folder.path().parent_path());
  const auto choice = SandboxChoice::find({.kind = plan.sandbox}, environment, quiet);
  if (!choice) return fail(choice.error());
  const WorkspaceFactory workspaces(project, *choice, plan.commands.test);
  ProjectTrial trial(workspaces, plan, folder.path() / "work", quiet);
  const auto built = folder.path() / "built.json";
  auto record = builds ? folder.build(trial)
                       : trial.reopen().and_then([&] { return read_file(built); }).and_then(read_record);
  if (record && record->build_problem.empty()) {
    if (builds && !plan.commands.test.empty())
      return write_file(built, record_text(*record)).map([] { return 0; });
    record = folder.test(trial, *record, plan.runs, "");
  }
  if (!record) return fail(record.error());
  // Slurm signals a job's processes one by one, so the command may die a moment before we hear why.
  if (!record->build_problem.empty() || record->failed_runs > 0) pause_for(Seconds(1));
  if (interrupted()) return fail("interrupted");
  const auto finished = folder.finish(trial, *record);
  remove_tree(folder.path() / "work");
  // A failed build fails its task, so that no GPU is waited for.
  return finished.map([&] { return record->build_problem.empty() ? 0 : 1; });
}

}  // namespace

Result<int> run_slurm_task(const Path& task_list, std::string_view phase, const Environment& environment) {
  const auto listed = read_file(task_list);
  if (!listed) return fail(listed.error());
  const auto keys = split(*listed);
  const auto index = static_cast<std::size_t>(parse_int(environment.get("SLURM_ARRAY_TASK_ID")).value_or(-1));
  if (index >= keys.size())
    return fail(
        format("{} has no such task: --store must name a folder that all nodes share", task_list.string()));
  const JobFolder folder(task_list.parent_path().parent_path() / keys[index]);
  return read_file(folder.path() / "plan")
      .and_then(unpack_plan)
      .and_then([&](const TrialPlan& plan) -> Result<int> {
        if (!is_folder(plan.commands.folder))
          return fail(format("this node cannot see {}", plan.commands.folder.string()));
        return run_phase(folder, plan, phase == "build", environment);
      });
}

}  // namespace warpmend
