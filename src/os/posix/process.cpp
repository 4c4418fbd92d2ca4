#include "os/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "os/descriptor.hpp"
#include "os/interrupt.hpp"
#include "os/process_keeper.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

struct Pipe {
  Descriptor read_end;
  Descriptor write_end;

  bool open() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) return false;
    read_end = Descriptor(ends[0]);
    write_end = Descriptor(ends[1]);
    return true;
  }
};

class BoundedOutput {
 public:
  explicit BoundedOutput(std::size_t limit) : half_(limit / 2) {}

  void add(std::string_view bytes) {
    const auto room = std::min(bytes.size(), half_ - head_.size());
    head_ += bytes.substr(0, room);
    tail_ += bytes.substr(room);
    if (tail_.size() > 2 * half_) trim_tail();
  }

  std::string take() {
    if (tail_.size() > half_) trim_tail();
    return std::move(head_) + (cut_ ? "\n[output left out]\n" : "") + tail_;
  }

 private:
  void trim_tail() {
    tail_.erase(0, tail_.size() - half_);
    cut_ = true;
  }

  std::size_t half_;
  std::string head_;
  std::string tail_;
  bool cut_ = false;
};

std::vector<char*> pointers_to(Strings& strings) {
  std::vector<char*> pointers;
  for (auto& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

Ending reason_to_stop(const Command& command, Seconds running, Seconds silent) {
  if (interrupted() || (command.should_stop && command.should_stop())) return Ending::stopped;
  if (running > command.time_limit) return Ending::timed_out;
  if (command.silence_limit > Seconds(0) && silent > command.silence_limit) return Ending::silent;
  return Ending::exited;
}

/// Reads output until the keeper has ended every process that could write more.
Finished watch(const Command& command, int output, Descriptor& lifeline) {
  const Stopwatch running;
  Stopwatch silent;
  Finished finished;
  BoundedOutput kept(command.output_limit);
  std::array<char, 65536> buffer;
  for (;;) {
    pollfd waiting{output, POLLIN, 0};
    if (poll(&waiting, 1, 25) > 0) {
      const auto count = read(output, buffer.data(), buffer.size());
      if (count == 0 || (count < 0 && errno != EINTR)) break;
      const std::string_view bytes(buffer.data(), std::max<ssize_t>(count, 0));
      kept.add(bytes);
      if (command.on_output) command.on_output(bytes);
      silent = {};
    }
    if (lifeline) finished.ending = reason_to_stop(command, running.elapsed(), silent.elapsed());
    if (finished.ending != Ending::exited) lifeline.close();
  }
  finished.output = kept.take();
  finished.took = running.elapsed();
  return finished;
}

}  // namespace

std::string Finished::describe() const {
  switch (ending) {
    case Ending::exited: return format("exited with status {}", status);
    case Ending::signalled: return format("was killed by signal {}", status);
    case Ending::timed_out: return "was still running after " + duration_in_words(took.count());
    case Ending::silent: return "had gone silent and was stopped after " + duration_in_words(took.count());
    case Ending::stopped: break;
  }
  return "was stopped";
}

Result<Finished> run(const Command& command) {
  if (command.arguments.empty()) return fail("no command to run");
  const auto& name = command.arguments.front();
  const auto program = find_program(name, command.environment, command.folder);
  if (!program) {
    const bool present = contains(name, "/") && path_exists(command.folder / name);
    return fail(format("cannot run {}: {}", name, present ? "it is not executable" : "command not found"));
  }

  auto arguments = command.arguments;
  Strings entries;
  for (const auto& [variable, value] : command.environment.variables())
    entries.push_back(format("{}={}", variable, value));
  const auto argv = pointers_to(arguments);
  const auto envp = pointers_to(entries);

  Pipe output;
  Pipe lifeline;
  Pipe report;
  const bool piped = output.open() && lifeline.open() && report.open();
  const pid_t keeper = piped ? fork() : -1;
  if (keeper < 0) return fail(ErrorKind::system, format("cannot run {}: {}", name, last_system_error()));
  if (keeper == 0) {
    keep({program->c_str(), argv.data(), envp.data(), command.folder.c_str(), output.write_end.get(),
          lifeline.read_end.get(), report.write_end.get(), command.keep_stderr, command.low_priority,
          command.streams, command.enclosure});
  }
  output.write_end.close();
  report.write_end.close();

  auto finished = watch(command, output.read_end.get(), lifeline.write_end);
  KeeperReport result;
  const bool reported =
      TEMP_FAILURE_RETRY(read(report.read_end.get(), &result, sizeof result)) == sizeof result;
  TEMP_FAILURE_RETRY(waitpid(keeper, nullptr, 0));
  if (!reported)
    return fail(ErrorKind::system, format("lost track of {}: the process that watched it was killed", name));
  if (result.start_error != 0) {
    errno = result.start_error;
    const bool is_short_of_something = has(std::array{EAGAIN, ENOMEM, EMFILE, ENFILE}, errno);
    return fail(is_short_of_something ? ErrorKind::system : ErrorKind::bad_input,
                format("cannot run {}: {}", name, last_system_error()));
  }
  const bool signalled = WIFSIGNALED(result.wait_status);
  if (finished.ending == Ending::exited && signalled) finished.ending = Ending::signalled;
  finished.status = signalled ? WTERMSIG(result.wait_status) : WEXITSTATUS(result.wait_status);
  return finished;
}

std::string output_of(const Strings& arguments, Environment environment) {
  environment.set("LC_ALL", "C");
  const auto finished =
      run({.arguments = arguments, .environment = std::move(environment), .time_limit = Seconds(20)});
  return finished && finished->succeeded() ? finished->output : "";
}

}  // namespace warpmend
