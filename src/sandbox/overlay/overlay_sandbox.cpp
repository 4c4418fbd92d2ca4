#include "sandbox/overlay/overlay_sandbox.hpp"

#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>

#include "os/copying.hpp"
#include "os/scratch.hpp"
#include "sandbox/overlay/mount_plan.hpp"
#include "util/format.hpp"
#include "util/pattern.hpp"

namespace warpmend {
namespace {

constexpr int most_link_steps = 40;

class OverlaySandbox final : public Sandbox {
 public:
  OverlaySandbox(const SandboxPlan& plan, Result<Scratch> memory, MountNamespace mounted)
      : Sandbox(plan),
        memory_(std::move(memory)),
        namespace_(std::move(mounted)),
        root_(format("/proc/self/fd/{}", namespace_.root.get())) {}

  Path locate(const Path& path) const override {
    int links_left = most_link_steps;
    const auto found = follow("/", path, links_left);
    return links_left < 0 ? Path() : root_ / found.relative_path();
  }

  Path resolve(const Path& path) const override {
    return absolute_from("/", locate(path).lexically_relative(root_));
  }

  void remove(const Path& path) const override {
    if (const auto folder = locate(path.parent_path()); !folder.empty())
      remove_tree(folder / path.filename());
  }

  void backdate(const Path& file) const override { warpmend::backdate(locate(file)); }

  /// Why a build could not write in `folder` as it can outside; empty when it can.
  std::string why_unfit(const Path& folder) const {
    constexpr long overlay_magic = 0x794c7630;
    struct stat status{};
    struct statfs mount{};
    if (stat(folder.c_str(), &status) != 0) return "";
    if (!may_mount() && (status.st_uid != geteuid() || status.st_gid != getegid()))
      return "belongs to another user or group";
    const bool is_overlaid = statfs(locate(folder).c_str(), &mount) == 0 && mount.f_type == overlay_magic &&
                             access(locate(folder).c_str(), W_OK) == 0;
    return is_overlaid ? "" : "cannot be overlaid";
  }

 private:
  /// Left to the kernel, a link with a full path would lead out of the trial's tree and into ours.
  Path follow(Path here, const Path& path, int& links_left) const {
    for (const auto& name : path) {
      const auto next = absolute_from(here, name);
      const auto target = link_target(root_ / next.relative_path());
      here = target.empty() || --links_left < 0 ? next : follow(here, target, links_left);
    }
    return here;
  }

  void confine(Command& command) const override {
    command.enclosure = {namespace_.user.get(), namespace_.mounts.get(), namespace_.root.get()};
  }

  std::string_view line_about_limits(std::string_view output) const override {
    static const Pattern limit(
        "(?m)^.*(?:Value too large for defined data type|[Ii]nvalid cross-device link|Read-only file system|"
        "(?:remove|move|rename|rmdir).*Device or resource busy).*");
    const auto match = limit.find(output);
    return match ? match->front() : "";
  }

  Result<Scratch> memory_;
  MountNamespace namespace_;
  Path root_;
};

}  // namespace

Result<std::unique_ptr<Sandbox>> overlay_sandbox(const SandboxPlan& plan) {
  auto memory = Scratch::create_in("/dev/shm");
  const auto root = plan.place / "root";
  auto mounted = plan_mounts(plan, root, memory ? memory->path() : Path()).and_then([&](const auto& mounts) {
    return make_namespace(root, mounts);
  });
  if (!mounted) return fail(mounted.error());
  auto sandbox = std::make_unique<OverlaySandbox>(plan, std::move(memory), std::move(*mounted));
  for (const auto& path : plan.folders) {
    const bool is_hidden =
        std::ranges::any_of(plan.hidden, [&](const Path& each) { return is_within(path, each); });
    if (const auto reason = is_hidden ? "" : sandbox->why_unfit(path); !reason.empty())
      return fail(format("{} {}", path.string(), reason));
  }
  return sandbox;
}

}  // namespace warpmend
