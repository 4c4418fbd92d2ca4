#include "commands/matrix/local_run.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>

#include "os/interrupt.hpp"
#include "os/parallel.hpp"
#include "toolchain/driver.hpp"
#include "trial/judgement.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

/// As CUDA_VISIBLE_DEVICES names them. It ends at the first entry that is no GPU, such as -1.
Strings visible_gpus(const Environment& environment) {
  auto names = split(environment.get("CUDA_VISIBLE_DEVICES"), ", ");
  names.erase(std::ranges::find_if(names, [](const auto& name) { return name.starts_with('-'); }),
              names.end());
  if (environment.has("CUDA_VISIBLE_DEVICES")) return names;
  for (auto count = probe_driver(environment).gpus.size(); names.size() < count;)
    names.push_back(std::to_string(names.size()));
  return names;
}

/// Hands out GPUs. Without any, nobody waits.
class GpuSeats {
 public:
  GpuSeats(const Strings& gpus, const LocalLimits& limits) {
    const auto each = std::min<std::size_t>(limits.gpus_per_test, gpus.size());
    for (int round = 0; round < limits.tests_per_gpu && each > 0; ++round) {
      for (std::size_t first = 0; first + each <= gpus.size(); first += each) {
        const auto start = gpus.begin() + static_cast<std::ptrdiff_t>(first);
        free_.push_back(join({start, start + static_cast<std::ptrdiff_t>(each)}, ","));
      }
    }
    unlimited_ = free_.empty();
  }

  std::string take() {
    if (unlimited_) return "";
    std::unique_lock lock(mutex_);
    freed_.wait(lock, [&] { return !free_.empty(); });
    auto seat = free_.front();
    free_.erase(free_.begin());
    return seat;
  }

  void give_back(const std::string& seat) {
    if (unlimited_) return;
    const std::scoped_lock lock(mutex_);
    free_.push_back(seat);
    freed_.notify_one();
  }

 private:
  Strings free_;
  bool unlimited_ = false;
  std::mutex mutex_;
  std::condition_variable freed_;
};

Result<> run_job(ProjectTrial trial, const JobFolder& folder, int runs, GpuSeats& seats) {
  auto record = folder.build(trial);
  if (record && record->build_problem.empty()) {
    const auto seat = seats.take();
    record = folder.test(trial, *record, runs, seat);
    seats.give_back(seat);
  }
  if (!record && trial.is_worth_repeating()) return run_job(std::move(trial), folder, runs, seats);
  return record.and_then([&](const TrialRecord& finished) { return folder.finish(trial, finished); });
}

}  // namespace

LocalLimits LocalLimits::from(const ProjectSettings& settings) {
  return {settings.count("jobs", static_cast<int>(usable_cores()), 1024),
          settings.count("tests_per_gpu", 1, 1024), settings.count("gpus_per_test", 1, 1024)};
}

Result<> run_locally(const JobList& jobs, const CellStore& store, const LocalLimits& limits,
                     const WorkspaceFactory& workspaces, Progress& progress) {
  const auto& project = workspaces.project();
  const auto scratch = Scratch::create(project.environment);
  if (!scratch) return fail(scratch.error());
  const bool tests = !jobs.empty() && !jobs.front()->plan.commands.test.empty();
  GpuSeats seats(tests ? visible_gpus(project.environment) : Strings(), limits);
  const Stopwatch running;
  std::atomic<std::size_t> done = 0;
  parallel_for(jobs.size(), limits.jobs, [&](std::size_t i) {
    if (interrupted()) return;
    auto& job = *jobs[i];
    const std::size_t so_far = done;
    progress.step(format("{} of {} done{}: {}", so_far, jobs.size(),
                         time_left_in_words(running.elapsed().count(), so_far, jobs.size() - so_far),
                         job.title));
    const auto place = scratch->path() / std::to_string(i);
    store.forget(job.key);
    const auto ran = run_job(ProjectTrial(workspaces, job.plan, place, progress), store.job(job.key),
                             job.plan.runs, seats);
    if (!ran) job.not_run = {CellSkip::blocked, ran.error().message};
    std::ignore = store.is_current(job.key);
    remove_tree(place);
    ++done;
  });
  return {};
}

}  // namespace warpmend
