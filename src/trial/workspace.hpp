#pragma once

#include <memory>
#include <optional>
#include <string>

#include "capture/captured_build.hpp"
#include "os/scratch.hpp"
#include "sandbox/sandbox_choice.hpp"
#include "trial/fresh_checkout.hpp"

namespace warpmend {

/// A project in a sandbox. Commands go in, and their output and calls come out, with the project's real
/// paths.
class Workspace {
 public:
  Workspace(const Project& project, std::optional<Scratch> scratch, std::unique_ptr<Sandbox> sandbox)
      : project_(&project), scratch_(std::move(scratch)), sandbox_(std::move(sandbox)) {}
  Workspace(Workspace&&) = default;
  // Its members would be replaced in the wrong order.
  Workspace& operator=(Workspace&&) = delete;

  const Sandbox& sandbox() const { return *sandbox_; }
  /// A shell line in the project's folder and the user's environment, for one of the next two.
  Command command(const std::string& shell_line) const;
  Result<Finished> run(Command command) const;
  Result<CapturedBuild> run_captured(Command command, CaptureOptions options = {}) const;
  // Each says how the sandbox stood in the way, so that the result is no verdict on the project, or is empty.
  std::string obstacle_to_build(const CapturedBuild& build) const;
  std::string obstacle_to_test(const Finished& test) const;

 private:
  const Project* project_;
  std::optional<Scratch> scratch_;
  std::unique_ptr<Sandbox> sandbox_;
};

/// Makes the workspaces of one project. Safe to use from several threads.
class WorkspaceFactory {
 public:
  /// `commands` is all else that may name files: the test's line, the compiles that were seen. `project` must
  /// outlive this and its workspaces.
  WorkspaceFactory(const Project& project, std::shared_ptr<SandboxChoice> choice,
                   const std::string& commands);

  const Project& project() const { return *project_; }
  const FreshCheckout& checkout() const { return checkout_; }
  SandboxKind kind() const { return choice_->kind(); }

  /// The project as a fresh checkout would have it. `place` is a folder of the caller's, which is emptied
  /// first and outlasts the result; by default it has a scratch folder. Writes below `shared` are real.
  Result<Workspace> fresh(const Path& place = {}, const Paths& shared = {}) const;
  /// The one that `fresh` made, perhaps in another process.
  Result<Workspace> reopen(const Path& place) const;
  /// The project with all that the user's own build left in it.
  Result<Workspace> as_it_is() const;
  /// Call when a trial met an obstacle. True when a new workspace would not have it.
  bool can_avoid_obstacle(const Workspace& used) const;

 private:
  SandboxPlan plan_at(const Path& place) const;
  Result<Workspace> create(SandboxPlan plan) const;

  const Project* project_;
  std::shared_ptr<SandboxChoice> choice_;
  Paths neighbours_;
  FreshCheckout checkout_;
};

/// Where this process reads `path`: in `workspace`, or in the user's own folder when that is null.
Path locate_in(const Workspace* workspace, const Path& path);

}  // namespace warpmend
