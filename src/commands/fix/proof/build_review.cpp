#include "commands/fix/proof/build_review.hpp"

#include <algorithm>

#include "commands/fix/proof/gpu_coverage.hpp"
#include "commands/fix/proof/start_check.hpp"
#include "project/flag_text.hpp"
#include "trial/masked_failures.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

bool is_cuda_work(const CompileCall& call) { return call.compiles_cuda() && !call.is_query(); }

template <typename Wanted>
std::optional<std::size_t> last_step_with(const Plan& plan) {
  for (std::size_t i = plan.size(); i-- > 0;) {
    if (std::holds_alternative<Wanted>(plan[i].candidate.changes.front())) return i;
  }
  return std::nullopt;
}

/// A toolkit's compiler with another's headers may build, and then fail in ways that nobody can explain.
std::string stray_toolkit(const std::vector<const CompileCall*>& compiles, const UseToolkit& change,
                          const MachineView& machine) {
  for (const auto* call : compiles) {
    if (call->driver().wraps_host_compiler() && real_path(call->program) != change.toolkit.nvcc)
      return "the build still calls " + call->program.string();
    if (const auto used = machine.toolkit_of(*call); used && used->nvcc != change.toolkit.nvcc)
      return "the build still uses " + used->root.string();
    auto folders = call->line.values("-I");
    append(folders, call->line.values("-isystem"));
    for (const auto& folder : folders) {
      const bool is_another =
          is_file(Path(folder) / "cuda_runtime.h") && reroot_toolkit_paths(folder, change) != folder;
      if (is_another) return "the build still uses the headers in " + folder;
    }
  }
  return "";
}

}  // namespace

const CompileCall* compile_of(const std::vector<CompileCall>& calls, const Path& file_name) {
  const auto found = std::ranges::find_if(calls, [&](const CompileCall& call) {
    return call.status == 0 && !call.is_query() &&
           has(mapped(call.line.sources(), [](const Path& source) { return source.filename(); }), file_name);
  });
  return found == calls.end() ? nullptr : &*found;
}

FailurePtr BuildReview::skipped_cuda(const CapturedBuild& build) const {
  static const Pattern complaint(
      R"((?im)^.*\b(?:nvcc|cuda)\b.*(?:not found|not available|skipping|disabled|notfound).*$)");
  const auto line = complaint.find(build.finished.output);
  const bool has_cuda =
      std::ranges::any_of(project_.sources(), [](const Path& file) { return file.extension() == ".cu"; });
  if (!line || !has_cuda || find_program("nvcc", project_.environment)) return nullptr;
  const Finding finding{
      .cause = Cause::toolkit_not_found,
      .rule = "cuda-skipped",
      .summary =
          "The build ends without an error, but only because it found no nvcc and left the CUDA code out.",
      .evidence = {{std::string((*line)[0])}},
      .basis = Basis::omission};
  return reader_.failure_of({finding, {.program = "nvcc"}}, std::nullopt, {});
}

std::string BuildReview::deleted_work(const CapturedBuild& build, const Plan& plan,
                                      const Proof& proof) const {
  const bool flips_a_switch = last_step_with<SetSwitch>(plan).has_value();
  const bool expects_cuda = std::ranges::any_of(first_calls_, is_cuda_work) ||
                            plan.front().failure->first().finding.basis == Basis::omission ||
                            (flips_a_switch && std::ranges::any_of(project_.sources(), [](const Path& file) {
                               return file.extension() == ".cu";
                             }));
  if (expects_cuda && proof.cuda_compiles == 0) return "passes only because no CUDA is compiled";
  for (const auto& step : plan) {
    for (const auto& [failed, faults] : step.failure->calls) {
      for (const Path source : failed.line.sources()) {
        if (compile_of(build.calls, source.filename()) == nullptr && !flips_a_switch)
          return format("passes only because {} is not compiled", source.filename().string());
      }
    }
  }
  return "";
}

/// What the build linked. Where it had nothing to do, what earlier builds left.
Paths BuildReview::built_files(const CapturedBuild& build, const Workspace* workspace,
                               bool compiled_cuda) const {
  Paths files;
  for (const auto& call : build.calls) {
    const bool links_a_result = call.status == 0 && call.line.links() && !call.line.has_any({"-dlink"}) &&
                                !is_probe(call, "", project_);
    if (links_a_result && is_file(locate_in(workspace, call.output()))) add_unique(files, call.output());
  }
  if (!files.empty() || compiled_cuda || machine_.target().gpus.empty()) return files;
  if (!project_.build_folder.empty()) files = glob_in(project_.build_folder, "*");
  for (const auto& folder : project_.active_folders) append(files, list_folder(folder));
  for (const auto* below : {"bin/*", "lib/*"})
    append(files, glob_in(project_.build_folder.empty() ? project_.folder : project_.build_folder, below));
  std::erase_if(files, [](const Path& file) {
    return file.extension() == ".o" || !has(Strings{"\177ELF", "!<ar"}, read_start(file, 4));
  });
  return files;
}

TrialOutcome BuildReview::judge(const CapturedBuild& build, const Plan& plan,
                                const Workspace* workspace) const {
  std::vector<const CompileCall*> compiles;
  for (const auto& call : build.calls) {
    if (is_cuda_work(call) && call.status == 0 && call.output() != "/dev/null") compiles.push_back(&call);
  }
  TrialOutcome outcome{.kind = TrialOutcome::Kind::rejected,
                       .proof = {.took = build.finished.took, .cuda_compiles = compiles.size()}};
  if (const auto step = last_step_with<UseToolkit>(plan)) {
    outcome.detail =
        stray_toolkit(compiles, std::get<UseToolkit>(plan[*step].candidate.changes.front()), machine_);
    if (!outcome.detail.empty() || compiles.empty()) outcome.ineffective_step = step;
  }
  if (outcome.detail.empty() && !plan.empty()) outcome.detail = deleted_work(build, plan, outcome.proof);
  if (!outcome.detail.empty()) return outcome;
  if (compiles.empty() && plan.empty()) outcome.failure = skipped_cuda(build);
  const auto files = built_files(build, workspace, !compiles.empty() || !plan.empty());
  if (const auto lack = outcome.failure ? std::nullopt
                                        : check_gpu_coverage(compiles, files, workspace, !plan.empty(),
                                                             machine_, outcome.proof)) {
    outcome.failure = reader_.failure_of(lack->fault, lack->call, lack->code);
  }
  const bool moves_libraries = last_step_with<UseToolkit>(plan) || last_step_with<UseLibrary>(plan);
  if (auto stuck = outcome.failure
                       ? std::nullopt
                       : check_start(build, workspace, moves_libraries, project_, machine_, outcome.proof))
    outcome.failure = reader_.failure_of(stuck->fault, stuck->link, {}, stuck->run_path);
  outcome.kind = outcome.failure ? TrialOutcome::Kind::failed : TrialOutcome::Kind::passed;
  return outcome;
}

}  // namespace warpmend
