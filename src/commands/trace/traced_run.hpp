#pragma once

#include <deque>

#include "commands/trace/process_record.hpp"
#include "os/process.hpp"
#include "os/scratch.hpp"

namespace warpmend {

/// One run of the program under the tracer.
struct TracedRun {
  Finished finished;
  /// Those that used CUDA, in the order in which they began to.
  std::deque<ProcessRecord> processes;
};

/// The tracer, unpacked and ready for any number of runs. Their records view memory of this object.
class TraceSession {
 public:
  /// `driver` is the real libcuda.
  static Result<TraceSession> open(const Path& driver, const Environment& environment, WatchChoices choices);

  Result<TracedRun> run(Command command, const wire::Settings& settings);
  /// The traceback that a Python process left at that launch, if it was one whose buffers were copied before
  /// it.
  std::string python_stack(const ProcessRecord& process, std::uint64_t launch) const;

 private:
  TraceSession(Scratch scratch, WatchChoices choices)
      : scratch_(std::move(scratch)), choices_(std::move(choices)) {}

  Scratch scratch_;
  WatchChoices choices_;
  CodeShelf shelf_;
};

}  // namespace warpmend
