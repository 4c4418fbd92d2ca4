#include "sandbox/ptrace/ptrace_sandbox.hpp"

#include "os/copying.hpp"
#include "os/own_process.hpp"
#include "os/scratch.hpp"
#include "sandbox/ptrace/file_layer.hpp"
#include "sandbox/ptrace/supervisor.hpp"
#include "util/lists.hpp"
#include "util/pattern.hpp"

namespace warpmend {
namespace {

class PtraceSandbox final : public Sandbox {
 public:
  explicit PtraceSandbox(const SandboxPlan& plan)
      : Sandbox(plan),
        // Shared memory has to stay in memory, or CUDA cannot pin it.
        memory_(Scratch::create_in("/dev/shm")),
        folders_{plan.place / "layer", memory_ ? memory_->path() / "layer" : Path()},
        shared_(plan.shared.begin(), plan.shared.end()),
        layer_(folders_[0], folders_[1], shared_) {}

  Path locate(const Path& path) const override {
    const auto found = layer_.find(path.native(), true);
    return found ? found->stored : "";
  }

  Path resolve(const Path& path) const override {
    const auto found = layer_.find(path.native(), true);
    return absolute_from("/", found ? Path(found->seen) : path);
  }

  void remove(const Path& path) const override {
    auto found = layer_.find(path.native(), false);
    if (found && found->type != 0 && layer_.take_name(*found) == 0) remove_tree(found->stored);
  }

  void backdate(const Path& file) const override {
    if (auto found = layer_.find(file.native(), true); found && layer_.copy_up(*found) == 0)
      warpmend::backdate(found->stored);
  }

 private:
  void confine(Command& command) const override {
    Strings arguments{own_program(), std::string(supervisor_option)};
    append(arguments, folders_);
    append(arguments, shared_);
    append(arguments, {"--", std::exchange(command.folder, "/")});
    append(arguments, command.arguments);
    command.arguments = std::move(arguments);
  }

  /// A process can have only one tracer.
  std::string_view line_about_limits(std::string_view output) const override {
    static const Pattern limit(
        R"((?m)^.*(?:does not work under ptrace|(?i:ptrace).*Operation not permitted).*)");
    const auto match = limit.find(output);
    return match ? match->front() : "";
  }

  Result<Scratch> memory_;
  Strings folders_;
  Strings shared_;
  FileLayer layer_;
};

}  // namespace

Result<std::unique_ptr<Sandbox>> ptrace_sandbox(const SandboxPlan& plan) {
  auto sandbox = std::make_unique<PtraceSandbox>(plan);
  for (const auto& path : plan.hidden) sandbox->remove(path);
  return sandbox;
}

}  // namespace warpmend
