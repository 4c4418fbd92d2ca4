#include "trial/trial.hpp"

#include <algorithm>
#include <set>

#include "capture/read_log.hpp"
#include "os/copying.hpp"
#include "os/interrupt.hpp"
#include "trial/full_disk.hpp"
#include "trial/masked_failures.hpp"
#include "trial/repository.hpp"
#include "trial/saved_forms.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

/// A folder that is no link.
bool is_own_folder(const Sandbox& sandbox, const Path& path) {
  return is_folder(sandbox.locate(path)) &&
         sandbox.resolve(path) == sandbox.resolve(path.parent_path()) / path.filename();
}

Result<> copy_out(const Sandbox& sandbox, const Path& from, const Path& to) {
  if (const auto file = sandbox.locate(from); !is_folder(file))
    return make_folders(to.parent_path()).and_then([&] { return copy_with_time(file, to); });
  auto copied = make_folders(to);
  for (const auto& entry : sandbox.list(from)) {
    if (copied && (is_file(sandbox.locate(entry)) || is_own_folder(sandbox, entry)))
      copied = copy_out(sandbox, entry, to / entry.filename());
  }
  return copied;
}

/// Folders stay, since a test may count on them.
void remove_files(const Sandbox& sandbox, const Paths& paths, bool follows_links = true) {
  for (const auto& path : paths) {
    if (follows_links ? is_folder(sandbox.locate(path)) : is_own_folder(sandbox, path)) {
      remove_files(sandbox, sandbox.list(path), false);
    } else {
      sandbox.remove(path);
    }
  }
}

/// That is no verdict on the toolchain, so it must be neither stored nor bisected.
tl::unexpected<Error> disk_is_full(const std::string& line) {
  return fail("a disk is full (what a trial writes goes to TMPDIR): " + line);
}

bool may_be_transient(const Finished& finished) {
  static const Pattern shortage(
      R"((?i)No space left|quota exceeded|out of memory|cannot allocate memory|bad_alloc|\bKilled\b|temporarily unavailable|)"
      R"(busy or unavailable|no CUDA-capable device|could not resolve|connection (?:refused|reset|timed out)|)"
      R"(network is unreachable|stale file handle|input/output error|too many open files)");
  const bool was_killed = finished.status == (finished.ending == Ending::signalled ? 9 : 128 + 9);
  return !finished.ran_to_end() || was_killed || shortage.found_in(finished.output);
}

/// Writes all that a test prints to a file, with the project's real paths in it.
class PrintedOutput {
 public:
  PrintedOutput(const Sandbox& sandbox, const Path& file)
      : sandbox_(sandbox),
        write_(make_folders(file.parent_path()).and_then([&] { return open_for_writing(file); })) {}

  void add(std::string_view bytes) {
    pending_ += bytes;
    // A path may arrive in two pieces.
    if (const auto end = bytes.rfind('\n'); end != std::string_view::npos)
      flush(pending_.size() - bytes.size() + end + 1);
    if (pending_.size() > mebibyte) flush(pending_.size());
  }

  Result<> finish() {
    flush(pending_.size());
    return write_.map([](const auto& /*write*/) {});
  }

 private:
  void flush(std::size_t size) {
    if (write_ && !(*write_)(sandbox_.to_original(std::string_view(pending_).substr(0, size))))
      write_ = fail("cannot keep what the test prints: " + last_system_error());
    pending_.erase(0, size);
  }

  const Sandbox& sandbox_;
  Result<std::function<bool(std::string_view)>> write_;
  std::string pending_;
};

}  // namespace

void TrialPlan::set_environment(const Environment& usual, const Environment& wanted) {
  for (const auto& [name, value] : wanted.variables()) {
    if (!usual.has(name) || usual.get(name) != value) variables.emplace_back(name, value);
  }
  for (const auto& [name, value] : usual.variables()) {
    if (!wanted.has(name)) unset_variables.push_back(name);
  }
}

Project survey_project(const ProjectCommands& commands, const Environment& environment,
                       const Path& left_out) {
  const Recipe recipe({"sh", "-c", commands.build}, commands.folder, environment);
  auto project = Project::survey(recipe, environment);
  for (auto* list : {&project.inventory.files, &project.inventory.folders})
    std::erase_if(*list, [&](const Path& path) { return is_within(path, left_out); });
  project.learn_from(recipe, {});
  return project;
}

Strings patch_arguments(const PatchStep& step) {
  return {"patch",
          "--force",
          "--no-backup-if-mismatch",
          format("-p{}", step.strip),
          step.reversed ? "--reverse" : "--forward",
          "--input",
          step.file};
}

Result<CapturedBuild> ProjectTrial::execute(const std::string& line, const std::string& gpus,
                                            const std::function<void(std::string_view)>& also_output) const {
  auto command = workspace_->command(line);
  for (const auto& name : plan_.unset_variables) command.environment.unset(name);
  for (const auto& [name, value] : plan_.variables) command.environment.set(name, value);
  if (!gpus.empty()) command.environment.set("CUDA_VISIBLE_DEVICES", gpus);
  if (plan_.logs_reads) log_reads(command.environment, sandbox().temporaries());
  command.time_limit = Seconds(plan_.commands.time_limit);
  command.on_output = [&](std::string_view bytes) {
    progress_->child_output(bytes);
    if (also_output) also_output(bytes);
  };
  command.should_stop = [&] {
    progress_->tick();
    return false;
  };
  auto overrides = plan_.overrides;
  for (auto& file : overrides.other_files) file = sandbox().to_trial(file.native());
  auto ran =
      workspace_->run_captured(command, {.orders = overrides == CompilerOverride() ? "" : pack(overrides)});
  return interrupted() ? fail("interrupted") : ran;
}

Result<TrialStep> ProjectTrial::step_of(const CapturedBuild& ran, const std::string& obstacle) {
  was_hindered_ = !obstacle.empty();
  if (was_hindered_) return fail(obstacle);
  const auto& finished = ran.finished;
  std::set<Path> sources;
  for (const auto& call : ran.calls) {
    if (call.is_query()) continue;
    for (const auto& source : call.line.sources()) sources.insert(sandbox().resolve(call.folder / source));
  }
  return TrialStep{.problem = finished.succeeded() ? "" : finished.describe(),
                   .exit_status = finished.ending == Ending::exited ? finished.status : -1,
                   .log = finished.output,
                   .seconds = finished.took.count(),
                   .sources = {sources.begin(), sources.end()},
                   .may_be_transient = may_be_transient(finished)};
}

Result<TrialStep> ProjectTrial::apply_patches() const {
  for (const auto& patch : plan_.patches) {
    const auto finished = workspace_->run({.arguments = patch_arguments(patch),
                                           .environment = workspaces_->project().environment,
                                           .folder = patch.folder});
    if (interrupted()) return fail("interrupted");
    if (!finished) return fail(finished.error());
    if (!finished->succeeded())
      return TrialStep{.problem = format("could not apply {}", patch.file.filename().string()),
                       .log = finished->output};
  }
  return TrialStep();
}

Paths ProjectTrial::files_named(const std::string& wildcard) const {
  return wildcard == "-" ? Paths() : sandbox().glob(workspaces_->project().folder, wildcard);
}

Result<> ProjectTrial::reopen() {
  return workspaces_->reopen(place_).map([&](Workspace made) { workspace_.emplace(std::move(made)); });
}

bool ProjectTrial::is_worth_repeating() const {
  return was_hindered_ && workspaces_->can_avoid_obstacle(*workspace_);
}

Result<TrialStep> ProjectTrial::build() {
  const auto& [usual, other, other_files, objects] = plan_.overrides;
  Paths shared{objects, usual.evidence, other.evidence};
  std::erase_if(shared, [](const Path& folder) { return folder.empty() || !make_folders(folder); });
  workspace_.reset();
  was_hindered_ = false;
  auto prepared = workspaces_->fresh(place_, shared)
                      .and_then([&](Workspace made) {
                        workspace_.emplace(std::move(made));
                        return plan_.logs_reads ? start_read_log(sandbox().temporaries()) : Result<>();
                      })
                      .and_then([&] {
                        return plan_.commit.empty()
                                   ? Result<>()
                                   : Repository(plan_.repository, workspaces_->project().environment)
                                         .check_out(plan_.commit, *workspace_);
                      })
                      .and_then([&] { return apply_patches(); });
  if (!prepared || !prepared->passed()) return prepared;
  // What an earlier run left in the user's folder must not pass for this one's.
  for (const auto* wildcards : {&plan_.commands.outputs, &plan_.commands.results}) {
    for (const auto& wildcard : *wildcards) remove_files(sandbox(), files_named(wildcard));
  }
  std::string full_disk;
  const auto ran = execute(plan_.commands.build, "", [&](std::string_view bytes) {
    if (full_disk.empty()) full_disk = full_disk_line(bytes);
  });
  if (!ran) return fail(ran.error());
  auto step = step_of(*ran, workspace_->obstacle_to_build(*ran));
  if (!step) return step;
  if (const auto masked = step->passed() ? masked_failures(*ran, workspaces_->project()) : MaskedFailures()) {
    step->problem = "exited with status 0, although " + masked.in_words();
    // A build that hides its status may hide its messages too.
    for (const auto& call : masked.compiles) step->log += call.was_shown_in(step->log) ? "" : call.messages;
  }
  if (full_disk.empty()) full_disk = full_disk_line(step->log);
  return step->passed() || full_disk.empty() ? step : disk_is_full(sandbox().to_original(full_disk));
}

void ProjectTrial::read_cases(TrialStep& step) const {
  merge_cases(step.cases, cases_in_ctest_log(step.log));
  for (const auto& wildcard : plan_.commands.results) {
    const auto files = files_named(wildcard);
    if (files.empty() && step.passed()) step.problem = format("wrote no {}", wildcard);
    for (const auto& file : files) {
      const auto cases = read_file(sandbox().locate(file), 256 * mebibyte).and_then(cases_in_xml);
      if (cases) merge_cases(step.cases, *cases);
      if (!cases && step.passed())
        step.problem = format("wrote an unreadable {}: {}", file.filename().string(), cases.error().message);
    }
    remove_files(sandbox(), files);
  }
  const auto failed = std::ranges::count(step.cases, CaseStatus::fail, &CaseResult::status);
  if (failed > 0 && step.passed()) step.problem = "reported " + counted(failed, "failure");
}

Result<> ProjectTrial::keep_outputs(TrialStep& step, const Path& outputs) const {
  Result<> kept;
  for (const auto& wildcard : plan_.commands.outputs) {
    const auto files = files_named(wildcard);
    if (wildcard != "-" && files.empty()) step.problem = format("wrote no {}", wildcard);
    for (const auto& file : files) {
      const auto copy = outputs / file.lexically_relative(workspaces_->project().folder);
      if (kept && !path_exists(copy)) kept = copy_out(sandbox(), file, copy);
    }
  }
  return kept;
}

Result<TrialStep> ProjectTrial::test(const Path& outputs, const std::string& gpus) {
  remove_tree(outputs);
  std::optional<PrintedOutput> printed;
  if (has(plan_.commands.outputs, "-")) printed.emplace(sandbox(), outputs / "printed.txt");
  const auto& line = plan_.commands.test;
  const auto ran = line.empty() ? CapturedBuild() : execute(line, gpus, [&](std::string_view bytes) {
    if (printed) printed->add(bytes);
  });
  if (!ran) return fail(ran.error());
  auto step = step_of(*ran, workspace_->obstacle_to_test(ran->finished));
  if (!step) return step;
  // A test may well mention a full disk on its way, so only its last words count.
  const auto last_words =
      std::string_view(step->log).substr(step->log.size() - std::min<std::size_t>(step->log.size(), 2048));
  if (const auto line_about_disk = full_disk_line(last_words); !step->passed() && !line_about_disk.empty())
    return disk_is_full(line_about_disk);
  read_cases(*step);
  auto kept = printed ? printed->finish() : Result<>();
  if (kept && step->passed()) kept = keep_outputs(*step, outputs);
  if (!step->passed()) remove_tree(outputs);
  return kept.map([&] { return std::move(*step); });
}

Result<Strings> ProjectTrial::outside_reads() const {
  static const Pattern always_changing(
      R"(^/(?:proc|sys|dev|run)(?:/|$)|/warpmend-\w{6}(?:/|$)|/\.?(?:git|nv|s?ccache)/)");
  const auto& inventory = workspaces_->project().inventory;
  return logged_reads(sandbox().temporaries()).map([&](const Strings& logged) {
    Strings outside;
    for (const auto& each : logged) {
      auto name = sandbox().to_original(each);
      if (always_changing.found_in(name) || is_within(name, place_)) continue;
      const auto path = real_path(name);
      const auto is_in = [&](const Path& folder) { return is_within(path, folder); };
      if (!inventory.holds(path) || std::ranges::any_of(inventory.borrowed, is_in))
        outside.push_back(std::move(name));
    }
    return outside;
  });
}

}  // namespace warpmend
