#include "trial/workspace.hpp"

#include <map>

#include "util/lists.hpp"
#include "util/pattern.hpp"

namespace warpmend {
namespace {

/// A path with a quote, a backslash or a newline is not spelled in a line as it is on disk, and is quoted
/// once more in the script of an `sh -c`.
std::string line_in_copy(const Sandbox& sandbox, const std::string& text, bool is_outermost) {
  ShellLine line(sandbox.to_trial(text));
  line.rewrite_words([&](const std::string& word) {
    if (sandbox.to_original(word) != word) return word;
    return is_outermost ? line_in_copy(sandbox, word, false) : sandbox.to_trial(word);
  });
  return line.text();
}

void restore_paths(std::vector<CompileCall>& calls, const Sandbox& sandbox) {
  const auto original = [&](const std::string& text) { return sandbox.to_original(text); };
  std::map<std::shared_ptr<const Environment>, std::shared_ptr<Environment>> environments;
  std::map<CompilerKind, CompilerLine::OptionPool> options;
  for (auto& call : calls) {
    auto& environment = environments[call.environment];
    if (!environment) {
      environment = std::make_shared<Environment>();
      for (const auto& [name, value] : call.environment->variables()) environment->set(name, original(value));
    }
    call.environment = environment;
    call.program = original(call.program);
    call.folder = original(call.folder);
    call.messages = original(call.messages);
    call.line = call.line.with_words(mapped(call.line.words(), original));
    call.line.share_options(options[call.line.kind()]);
  }
}

/// A copy without links lacks whatever it is not told of, such as a header in ../common.
std::string paths_that_leave(const Project& project) {
  static const Pattern upward(R"(\.\./[\w.+-]+)");
  std::string paths;
  for (const auto& file : project.inventory.files) {
    const auto text = read_start(file, mebibyte / 4);
    for (const auto& match : upward.find_all(text)) paths.append(match[0]).append("\n");
  }
  return paths;
}

}  // namespace

Command Workspace::command(const std::string& shell_line) const {
  // Linux takes at most 128 KiB in one argument, and a line may carry a larger patch.
  constexpr std::size_t longest_argument = 100'000;
  const auto line = sandbox_->moves_files() ? line_in_copy(*sandbox_, shell_line, true) : shell_line;
  const auto script = sandbox_->temporaries() / "line.sh";
  const bool is_in_a_file = line.size() > longest_argument && write_file(script, line);
  return {.arguments = is_in_a_file ? Strings{"/bin/sh", script} : Strings{"/bin/sh", "-c", line},
          .environment = project_->environment,
          .folder = project_->folder};
}

Result<Finished> Workspace::run(Command command) const {
  auto finished = warpmend::run(sandbox_->confined(std::move(command)));
  if (finished) finished->output = sandbox_->to_original(finished->output);
  return finished;
}

Result<CapturedBuild> Workspace::run_captured(Command command, CaptureOptions options) const {
  options.folder = sandbox_->temporaries();
  auto build = warpmend::run_captured(sandbox_->confined(std::move(command)), options);
  if (build && sandbox_->moves_files()) {
    build->finished.output = sandbox_->to_original(build->finished.output);
    restore_paths(build->calls, *sandbox_);
  }
  return build;
}

std::string Workspace::obstacle_to_build(const CapturedBuild& build) const {
  auto refusal = sandbox_->refusal();
  std::string messages;
  for (const auto& call : build.calls) {
    if (!call.is_query() && call.was_shown_in(build.finished.output)) messages += call.messages;
  }
  // A build may ask whether there is a Docker, and go on to compile or to fail by itself.
  if (!refusal.empty() && (build.finished.succeeded() ? build.calls.empty() : messages.empty()))
    return refusal;
  return sandbox_->limit_in(messages.empty() ? build.finished.output : messages);
}

std::string Workspace::obstacle_to_test(const Finished& test) const {
  const auto refusal = sandbox_->refusal();
  return !refusal.empty() || test.succeeded() ? refusal : sandbox_->limit_in(test.output);
}

WorkspaceFactory::WorkspaceFactory(const Project& project, std::shared_ptr<SandboxChoice> choice,
                                   const std::string& commands)
    : project_(&project), choice_(std::move(choice)) {
  auto text = project.typed_command + "\n";
  for (const auto& file : project.build_files) text += read_start(file, mebibyte) + "\n";
  neighbours_ = neighbours_named_in(
      text + commands + (kind() == SandboxKind::none ? paths_that_leave(project) : ""), project);
  checkout_ = fresh_checkout(project, neighbours_, text);
}

SandboxPlan WorkspaceFactory::plan_at(const Path& place) const {
  return {.kind = kind(),
          .place = place,
          .folders = project_->inventory.roots,
          .neighbours = neighbours_,
          .environment = project_->environment};
}

Result<Workspace> WorkspaceFactory::create(SandboxPlan plan) const {
  std::optional<Scratch> scratch;
  if (plan.place.empty()) {
    auto made = Scratch::create(project_->environment);
    if (!made) return fail(made.error());
    plan.place = scratch.emplace(std::move(*made)).path();
  }
  for (;; plan.kind = kind()) {
    for (const auto& entry : list_folder(plan.place)) remove_tree(entry);
    auto sandbox = Sandbox::create(plan);
    if (sandbox) return Workspace(*project_, std::move(scratch), std::move(*sandbox));
    if (!choice_->find_better(plan.kind, project_->environment)) return fail(sandbox.error());
  }
}

Result<Workspace> WorkspaceFactory::fresh(const Path& place, const Paths& shared) const {
  auto plan = plan_at(place);
  plan.hidden = checkout_.absent;
  plan.shared = shared;
  auto workspace = create(std::move(plan));
  for (const auto& file : workspace ? checkout_.outdated : Paths()) workspace->sandbox().backdate(file);
  return workspace;
}

Result<Workspace> WorkspaceFactory::reopen(const Path& place) const {
  return Sandbox::reopen(plan_at(place)).map([&](std::unique_ptr<Sandbox> sandbox) {
    return Workspace(*project_, std::nullopt, std::move(sandbox));
  });
}

Result<Workspace> WorkspaceFactory::as_it_is() const { return create(plan_at({})); }

bool WorkspaceFactory::can_avoid_obstacle(const Workspace& used) const {
  return choice_->find_better(used.sandbox().kind(), project_->environment);
}

Path locate_in(const Workspace* workspace, const Path& path) {
  return workspace ? workspace->sandbox().locate(path) : path;
}

}  // namespace warpmend
