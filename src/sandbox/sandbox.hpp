#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "os/process.hpp"
#include "sandbox/sandbox_kind.hpp"

namespace warpmend {

/// All paths are absolute, with links resolved.
struct SandboxPlan {
  SandboxKind kind = SandboxKind::overlay;
  /// An empty folder of the caller's, which gets all that the trial writes.
  Path place;
  /// The project's folders, and those near it that its build names. A sandbox that copies takes these.
  Paths folders;
  Paths neighbours;
  /// Files and folders that the trial does not see.
  Paths hidden;
  /// Scratch folders that the trial really writes to.
  Paths shared;
  Environment environment;
};

/// The machine's files as one trial has them: what its commands write, they see and nobody else does. Callers
/// name files by their real paths throughout. Commands may run in it from several threads.
class Sandbox {
 public:
  static Result<std::unique_ptr<Sandbox>> create(const SandboxPlan& plan);
  /// The one that `create` made, perhaps on another machine. An overlay cannot be opened again.
  static Result<std::unique_ptr<Sandbox>> reopen(const SandboxPlan& plan);

  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  virtual ~Sandbox() = default;

  SandboxKind kind() const { return kind_; }
  /// The trial's TMPDIR, which is the same folder inside and outside.
  Path temporaries() const { return place_ / "tmp"; }
  /// `command` as it must be given to `run` to start inside.
  Command confined(Command command) const;
  // Each says how the sandbox itself stood in a command's way, and is empty when it did not.
  /// It has refused to start a program since this was last asked.
  std::string refusal() const;
  /// `output` shows one of its limits.
  std::string limit_in(std::string_view output) const;

  /// Where this process can read what the trial has at `path`, with links followed as the trial would.
  virtual Path locate(const Path& path) const = 0;
  /// `real_path`, by the trial's links.
  virtual Path resolve(const Path& path) const = 0;
  Paths list(const Path& folder) const;
  /// As `glob_in`.
  Paths glob(const Path& base, std::string_view wildcard) const;
  /// Removes a file, link or whole folder from the trial's view.
  virtual void remove(const Path& path) const = 0;
  /// Makes a file older than anything that it could be built from.
  virtual void backdate(const Path& file) const = 0;

  /// A copy lies at other paths. These turn the real ones in `text` into the trial's, and back.
  virtual std::string to_trial(std::string_view text) const { return std::string(text); }
  virtual std::string to_original(std::string_view text) const { return std::string(text); }
  /// The same for a file that has been written with the real paths in it.
  virtual void rewrite_paths_in(const Path& /*file*/) const {}
  virtual bool moves_files() const { return false; }

 protected:
  explicit Sandbox(const SandboxPlan& plan) : kind_(plan.kind), place_(plan.place) {}

  const Path& place() const { return place_; }
  virtual void confine(Command& command) const = 0;
  /// The line of `output` that shows this kind's own limits at work, if there is one.
  virtual std::string_view line_about_limits(std::string_view output) const = 0;

 private:
  SandboxKind kind_;
  Path place_;
};

}  // namespace warpmend
