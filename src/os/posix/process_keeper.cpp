// Killing a process group is not enough to end a build: Ninja gives each job a group of its own, daemons
// leave theirs, and nobody sends the signal when warpmend itself is killed. So each program runs under a
// keeper, which adopts every orphan below it and ends them all when the program exits or the pipe from
// warpmend closes. The keeper is forked from a threaded process: it makes async-signal-safe calls only.
#include "os/process_keeper.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstring>
#include <string_view>

namespace warpmend {
namespace {

// Time for Make to delete half-written targets and for nvcc to remove its temporary files.
constexpr int grace_milliseconds = 1000;
// The same on every processor, and missing from older headers.
constexpr long landlock_restrict_self_call = 446;

int leading_number(std::string_view text) {
  int number = -1;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

/// Calls `visit(folder descriptor, name, number)` for each entry of `path` that is named by a number.
template <typename Visit>
void for_each_numbered(const char* path, Visit visit) {
  const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  alignas(dirent64) std::array<char, 8192> buffer;
  for (ssize_t size = 0; (size = getdents64(folder, buffer.data(), buffer.size())) > 0;) {
    for (ssize_t at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(&buffer[at]);
      if (const int number = leading_number(entry->d_name); number >= 0) visit(folder, entry->d_name, number);
      at += entry->d_reclen;
    }
  }
  close(folder);
}

pid_t parent_of(int proc, const char* name) {
  const int folder = openat(proc, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const int file = openat(folder, "stat", O_RDONLY | O_CLOEXEC);
  std::array<char, 256> buffer;
  const auto size = read(file, buffer.data(), buffer.size());
  close(file);
  close(folder);
  const std::string_view stat(buffer.data(), size > 0 ? size : 0);
  const auto name_end = stat.rfind(')');  // "pid (name) state parent ..."
  return name_end == std::string_view::npos || name_end + 4 >= stat.size()
             ? -1
             : leading_number(stat.substr(name_end + 4));
}

/// Each round of killing hands us the next generation.
void end_descendants() {
  const pid_t self = getpid();
  while (waitpid(-1, nullptr, WNOHANG) >= 0) {
    bool killed = false;
    for_each_numbered("/proc", [&](int proc, const char* name, pid_t pid) {
      if (parent_of(proc, name) == self && kill(pid, SIGKILL) == 0) killed = true;
    });
    if (!killed) return;
    waitpid(-1, nullptr, 0);
  }
}

void send_report(int descriptor, KeeperReport report) {
  [[maybe_unused]] const auto written = write(descriptor, &report, sizeof report);
}

bool connect_streams(const KeeperOrders& orders) {
  if (orders.streams == Streams::shared) return true;
  if (orders.streams == Streams::shared_without_stdout) return dup2(STDERR_FILENO, STDOUT_FILENO) >= 0;
  const int null = open("/dev/null", O_RDWR | O_CLOEXEC);
  return dup2(null, STDIN_FILENO) >= 0 && dup2(orders.output, STDOUT_FILENO) >= 0 &&
         dup2(orders.keep_stderr ? orders.output : null, STDERR_FILENO) >= 0;
}

bool enter(const Enclosure& enclosure) {
  if (enclosure.user_namespace >= 0 && setns(enclosure.user_namespace, CLONE_NEWUSER) != 0) return false;
  if (enclosure.mount_namespace >= 0 &&
      (setns(enclosure.mount_namespace, CLONE_NEWNS) != 0 || fchdir(enclosure.root) != 0 || chroot(".") != 0))
    return false;
  return enclosure.landlock_ruleset < 0 ||
         (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
          syscall(landlock_restrict_self_call, enclosure.landlock_ruleset, 0) == 0);
}

[[noreturn]] void become_program(const KeeperOrders& orders) {
  setpgid(0, 0);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) std::signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  if (orders.low_priority) setpriority(PRIO_PROCESS, 0, 19);
  if (connect_streams(orders) && enter(orders.enclosure) &&
      (*orders.folder == '\0' || chdir(orders.folder) == 0)) {
    execve(orders.program, orders.arguments, orders.environment);
  }
  send_report(orders.report, {.start_error = errno});
  _exit(127);
}

/// Collects the children that have ended; true when `program` was one.
bool reap(pid_t program, int& status) {
  int last = 0;
  for (pid_t ended = 0; (ended = waitpid(-1, &last, WNOHANG)) > 0;) {
    if (ended != program) continue;
    status = last;
    return true;
  }
  return false;
}

int wait_for(pid_t program, int lifeline, int child_signals) {
  int status = 0;
  std::array<pollfd, 2> events{{{child_signals, POLLIN, 0}, {lifeline, POLLIN, 0}}};
  while (!reap(program, status)) {
    if (events[1].revents != 0) {
      kill(-program, SIGTERM);
      for (int waited = 0; waited < grace_milliseconds; waited += 10) {
        poll(nullptr, 0, 10);
        if (reap(program, status)) return status;
      }
      return SIGKILL;
    }
    poll(events.data(), events.size(), 1000);
    signalfd_siginfo signal{};
    [[maybe_unused]] const auto drained = read(child_signals, &signal, sizeof signal);
  }
  return status;
}

}  // namespace

void keep(const KeeperOrders& orders) {
  sigset_t signals;
  sigfillset(&signals);
  sigprocmask(SIG_SETMASK, &signals, nullptr);
  std::signal(SIGCHLD, SIG_DFL);
  // A group of its own keeps Ctrl-C away. A new session would too, but Linux ranks priorities within one.
  setpgid(0, 0);
  // Without a terminal a password prompt fails at once, instead of waiting unseen.
  ioctl(open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NONBLOCK), TIOCNOTTY);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  // Holding another command's pipes, or the far end of our own, would keep them open for ever.
  const auto& [user_namespace, mount_namespace, root, landlock_ruleset] = orders.enclosure;
  const std::array needed{orders.output, orders.lifeline, orders.report, user_namespace, mount_namespace,
                          root,          landlock_ruleset};
  for_each_numbered("/proc/self/fd", [&](int listing, const char* /*name*/, int descriptor) {
    if (descriptor > STDERR_FILENO && descriptor != listing && std::ranges::count(needed, descriptor) == 0)
      close(descriptor);
  });

  const pid_t program = fork();
  if (program == 0) become_program(orders);
  KeeperReport report{.start_error = program < 0 ? errno : 0};
  if (program > 0) {
    setpgid(program, program);
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    report.wait_status = wait_for(program, orders.lifeline, signalfd(-1, &signals, SFD_NONBLOCK));
    kill(-program, SIGKILL);
    end_descendants();
  }
  send_report(orders.report, report);
  _exit(0);
}

}  // namespace warpmend
