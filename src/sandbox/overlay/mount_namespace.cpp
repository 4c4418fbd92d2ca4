// The mounting is done by a child of a threaded process, which makes async-signal-safe calls only.
#include "sandbox/overlay/mount_namespace.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "util/format.hpp"
#include "util/text.hpp"

namespace warpmend {
namespace {

// A dead network mount blocks whoever touches it.
constexpr int most_milliseconds = 20'000;

/// A step's name, which is at the same address in the parent, and its errno. Null when all went well.
struct Outcome {
  const char* failed_step = nullptr;
  int error = 0;
};

struct IdMaps {
  std::string users = format("{0} {0} 1", geteuid());
  std::string groups = format("{0} {0} 1", getegid());
};

bool write_setting(const char* file, std::string_view text) {
  const Descriptor setting(open(file, O_WRONLY | O_CLOEXEC));
  return write_all(setting.get(), text);
}

/// With all mounts below it. Older headers know neither the call nor its structure.
bool make_read_only(const char* target) {
  constexpr long mount_setattr_call = 442;
  constexpr int recursive = 0x8000;
  const std::array<std::uint64_t, 4> set_read_only{1};
  return syscall(mount_setattr_call, AT_FDCWD, target, recursive, set_read_only.data(),
                 sizeof set_read_only) == 0;
}

/// False only when real files would be left writable. What cannot be mounted at all is just absent.
bool make_mount(const Mount& wanted) {
  const auto* target = wanted.target.c_str();
  if (wanted.kind == Mount::Kind::overlay && chdir(wanted.source.c_str()) == 0 &&
      mount("overlay", target, "overlay", 0, wanted.options.c_str()) == 0)
    return true;
  return mount(wanted.source.c_str(), target, nullptr, MS_BIND | MS_REC, nullptr) != 0 ||
         wanted.kind == Mount::Kind::writable || make_read_only(target);
}

const char* build_tree(const char* root, const std::vector<Mount>& mounts, const IdMaps* maps) {
  if (unshare(CLONE_NEWNS | (maps ? CLONE_NEWUSER : 0)) != 0) return "making a namespace";
  if (maps &&
      !(write_setting("/proc/self/setgroups", "deny") && write_setting("/proc/self/uid_map", maps->users) &&
        write_setting("/proc/self/gid_map", maps->groups)))
    return "mapping the user";
  if (mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0 ||
      mount(root, root, nullptr, MS_BIND, nullptr) != 0)
    return "mounting";
  for (const auto& each : mounts) {
    if (!make_mount(each)) return "making a mount read-only";
  }
  // As the namespace's own root, and not only a chroot, it lets a build make namespaces in turn.
  if (chdir(root) != 0 || mount(".", "/", nullptr, MS_MOVE, nullptr) != 0 || chroot(".") != 0)
    return "changing the root";
  return nullptr;
}

}  // namespace

bool may_mount() {
  static const bool may = [] {
    // Root in a user namespace has the right to mount, but its mounts are locked all the same.
    if (geteuid() != 0 || split(read_start("/proc/self/uid_map", 256)) != Strings{"0", "0", "4294967295"})
      return false;
    const pid_t child = fork();
    if (child == 0) _exit(unshare(CLONE_NEWNS));
    int status = 1;
    return child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && status == 0;
  }();
  return may;
}

Result<MountNamespace> make_namespace(const Path& root, const std::vector<Mount>& mounts) {
  const IdMaps maps;
  const bool needs_user = !may_mount();
  std::array<int, 2> ends{-1, -1};
  const pid_t child = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  const Descriptor from_child(ends[0]);
  Descriptor to_parent(ends[1]);
  if (child < 0) return fail(ErrorKind::system, "cannot start a process: " + last_system_error());
  Outcome outcome;
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    outcome = {build_tree(root.c_str(), mounts, needs_user ? &maps : nullptr), errno};
    if (write(to_parent.get(), &outcome, sizeof outcome) > 0) poll(nullptr, 0, most_milliseconds);
    _exit(0);
  }
  to_parent.close();
  pollfd waiting{from_child.get(), POLLIN, 0};
  if (TEMP_FAILURE_RETRY(poll(&waiting, 1, most_milliseconds)) != 1 ||
      read(from_child.get(), &outcome, sizeof outcome) != sizeof outcome)
    outcome = {"mounting", ETIMEDOUT};
  const auto hold = [&](std::string_view name) {
    Descriptor held(open(format("/proc/{}/{}", child, name).c_str(), O_RDONLY | O_CLOEXEC));
    if (!held && !outcome.failed_step) outcome = {"opening the namespace", errno};
    return held;
  };
  MountNamespace made{needs_user ? hold("ns/user") : Descriptor(), hold("ns/mnt"), hold("root")};
  kill(child, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
  if (!outcome.failed_step) return made;
  errno = outcome.error;
  return fail(format("{}: {}", outcome.failed_step, last_system_error()));
}

}  // namespace warpmend
