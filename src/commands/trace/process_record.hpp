#pragma once

#include <map>
#include <string>
#include <vector>

#include "commands/trace/kernel_plan.hpp"
#include "commands/trace/step_history.hpp"
#include "os/files.hpp"
#include "util/clock.hpp"

namespace warpmend {

struct LoadedLibrary {
  Path file;
  /// What is added to the file's addresses.
  wire::Address base = 0;
  wire::Address first = 0;
  wire::Address last = 0;
};

struct CallSite {
  /// The driver's.
  std::string function;
  std::vector<wire::Address> return_addresses;
};

struct DriverError {
  std::string function;
  int status = 0;
  std::uint32_t site = 0;
  /// Those that had been made by then.
  std::uint64_t launches = 0;
  std::string symbol;
  std::string name;
  std::string text;
};

struct UnwrittenCopy {
  std::uint32_t site = 0;
  std::uint64_t first_byte = 0;
  std::uint64_t bytes = 0;
  std::uint64_t whole_bytes = 0;
};

/// A step's buffers as the GPU sent them, each from the word that its pointer is in.
struct BufferCopies {
  wire::Step step;
  bool before_launch = false;
  Strings contents = Strings(wire::buffers_per_step);

  /// From the pointer on.
  std::string_view bytes(std::size_t buffer) const {
    const std::string_view all = contents.at(buffer);
    return all.substr(std::min<std::size_t>(step.buffers.at(buffer).begin % 4, all.size()));
  }
};

struct LaunchDigest {
  std::uint32_t kernel = 0;
  std::uint32_t site = 0;
  std::uint64_t input = 0;
  std::uint64_t output = 0;
};

struct SlowLaunch {
  wire::Step step;
  Seconds took{};
};

/// All that one process's tracer has told.
struct ProcessRecord {
  std::uint64_t id = 0;
  std::vector<LoadedLibrary> libraries;
  std::map<std::uint32_t, KernelPlan> kernels;
  std::map<std::uint32_t, CallSite> sites;
  std::vector<DriverError> errors;
  std::vector<UnwrittenCopy> unwritten;
  /// What could not be watched, with the symbols of the kernels concerned.
  std::map<std::string, Strings> gaps;

  std::uint64_t launches = 0;
  std::uint64_t watched_launches = 0;
  std::string last_call;
  /// Known only of a process that launched a kernel.
  bool reached_exit = false;

  StepHistory history;
  /// When its NaN was seen, which orders those of several processes.
  Seconds nan_seen{};
  std::vector<BufferCopies> copies;
  /// By launch, from the first watched.
  std::map<std::uint64_t, LaunchDigest> digests;
  /// The longest launch of each kernel that had a long one.
  std::map<std::uint32_t, SlowLaunch> slow;
  /// Still running or queued at its end, oldest first.
  std::vector<wire::Step> unfinished;
  /// How long nothing had ended on the GPU by then.
  Seconds waited_at_end{};

  /// An empty plan for an id that is not known.
  const KernelPlan& kernel(std::uint32_t number) const;
  const LoadedLibrary* library_at(wire::Address address) const;
  const BufferCopies* copies_of(const wire::Step& step, bool before_launch) const;
};

}  // namespace warpmend
