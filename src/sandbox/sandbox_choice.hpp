#pragma once

#include <atomic>
#include <optional>

#include "sandbox/sandbox.hpp"
#include "util/progress.hpp"

namespace warpmend {

struct SandboxRequest {
  /// Nothing for the best that works here.
  std::optional<SandboxKind> kind;
  /// The project's folders.
  Paths folders;
  /// A trial goes on in another process, perhaps on another machine.
  bool must_reopen = false;
};

/// Runs a command in that kind of sandbox, and checks that it saw its own writes and changed nothing.
Result<> check_sandbox(SandboxKind kind, const Paths& folders, const Environment& environment);

/// The kind of sandbox that a run's trials get. Safe to use from several threads.
class SandboxChoice {
 public:
  /// Where nothing can be enforced, the user is asked through `progress`.
  static Result<std::shared_ptr<SandboxChoice>> find(const SandboxRequest& request,
                                                     const Environment& environment, Progress& progress);
  SandboxChoice(SandboxKind kind, bool is_fixed) : kind_(kind), is_fixed_(is_fixed) {}

  SandboxKind kind() const { return kind_; }
  /// Call when a trial met an obstacle in `used`. True when it is worth repeating in what `kind()` is now.
  bool find_better(SandboxKind used, const Environment& environment);

 private:
  std::atomic<SandboxKind> kind_;
  bool is_fixed_;
};

}  // namespace warpmend
