#include "launches.hpp"

#include <pthread.h>

#include <algorithm>

#include "tracer.hpp"

namespace warpmend::tracer {
namespace {

ScanRequest request_for(const Tracer& tracer, const Scanner& scanner, const Launch& launch) {
  return {.pointers = launch.kernel->pointers(launch.arguments),
          .device = scanner.device(),
          .stream = key_of(launch.stream),
          .writes_elsewhere = launch.kernel->plan.writes_elsewhere,
          .look_for_nans = load_shared(tracer.board.settings.look_for_nans),
          .digests = tracer.board.settings.digests};
}

/// Calls `visit(first buffer, before, after)` for each step that the plan needs. There is always one, with a
/// job behind the launch: that is how a kernel that hangs or faults is told from those before it.
template <typename Visit>
void for_each_part(Scanner& scanner, const ScanPlan& plan, bool sends_before, Visit visit) {
  for (std::size_t first = 0; first == 0 || first < plan.buffers.size(); first += wire::buffers_per_step) {
    auto before = scanner.jobs_for(plan.before, plan.buffers, first);
    auto after = scanner.jobs_for(plan.after, plan.buffers, first);
    if (sends_before) before.emplace_back().sends_buffers = true;
    if (after.empty()) after.emplace_back();
    after.back().ends_step = true;
    visit(first, before, after);
  }
}

void append(std::vector<wire::Job>& jobs, const std::vector<wire::Job>& more) {
  jobs.insert(jobs.end(), more.begin(), more.end());
}

void report_gaps(Tracer& tracer, const ScanPlan& plan, const Kernel& kernel) {
  if (plan.reaches_other_gpu) tracer.link.report_gap("writes to another GPU's memory", kernel.symbol.data());
  if (!plan.waits.empty()) tracer.link.report_gap(wire::ordered_streams_gap);
  if (plan.too_many_allocations) {
    tracer.link.report_gap("writes through pointers kept in memory, with over 256 allocations to search",
                           kernel.symbol.data());
  }
}

}  // namespace

std::uint64_t key_of(Handle stream) {
  return number_of(stream) == per_thread_stream ? pthread_self() : number_of(stream);
}

const Kernel* kernel_in(Tracer& tracer, const Scanner& scanner, Handle function) {
  const auto* kernel = tracer.kernels.describe(function, scanner.id(), scanner.arch());
  if (kernel->variables.empty()) return kernel;
  tracer.with_memory([&](MemoryMap& memory) {
    for (const auto range : kernel->variables) {
      if (!memory.find(range.begin))
        memory.add({range, MemoryKind::variable, scanner.device(), scanner.context()});
    }
  });
  return kernel;
}

Watch start_watch(Tracer& tracer, Scanner& scanner, const Launch& launch) {
  auto& board = tracer.board;
  const auto& settings = board.settings;
  const auto& kernel = *launch.kernel;
  const auto number = __atomic_fetch_add(&board.launches, 1, __ATOMIC_RELAXED);
  if (!kernel.plan.watched || number < settings.from || (number - settings.from) % settings.every != 0) {
    tracer.with_memory([&](MemoryMap& memory) {
      memory.forget_all();
      if (number + 1 == settings.from) memory.forget_copies();
    });
    return {};
  }
  __atomic_fetch_add(&board.watched_launches, 1, __ATOMIC_RELAXED);
  const auto request = request_for(tracer, scanner, launch);
  auto plan = tracer.with_memory([&](MemoryMap& memory) { return plan_scans(request, memory); });
  report_gaps(tracer, plan, kernel);
  if (number == settings.copy_before) save_python_stack(number);

  wire::Step step{.launch = number,
                  .stream = request.stream,
                  .kernel = kernel.id,
                  .site = launch.site,
                  .grid = launch.grid,
                  .block = launch.block,
                  .first_number = kernel.first_number(launch.arguments),
                  .in_graph = launch.in_graph,
                  .input_digest = settings.digests ? kernel.digest(launch.arguments, plan) : 0};
  Watch watch{.waits = std::move(plan.waits)};
  for_each_part(
      scanner, plan, number == settings.copy_before, [&](std::size_t first, auto& before, auto& after) {
        step.part = static_cast<std::uint16_t>(watch.steps.size());
        step.buffer_count =
            static_cast<std::uint8_t>(std::min(plan.buffers.size() - first, wire::buffers_per_step));
        std::copy_n(plan.buffers.begin() + static_cast<std::ptrdiff_t>(first), step.buffer_count,
                    step.buffers.begin());
        watch.steps.push_back(tracer.ring.publish(step));
        after.back().has_digests = settings.digests;
        after.back().sends_buffers = number == settings.copy_after;
        for (auto* jobs : {&before, &after}) {
          for (auto& job : *jobs) scanner.assign(job, watch.steps.back());
        }
        append(watch.before, before);
        append(watch.after, after);
      });
  for (const auto& buffer : plan.buffers) {
    if (buffer.slot.writes) watch.written.push_back(buffer.begin);
  }
  return watch;
}

Watch rehearse_watch(const Tracer& tracer, Scanner& scanner, const Launch& launch, MemoryMap& memory) {
  Watch watch;
  if (!launch.kernel->plan.watched) {
    memory.forget_all();
    return watch;
  }
  const auto plan = plan_scans(request_for(tracer, scanner, launch), memory);
  for_each_part(scanner, plan, tracer.board.settings.copy_before != wire::no_launch,
                [&](std::size_t, auto& before, auto& after) {
                  append(watch.before, before);
                  append(watch.after, after);
                });
  return watch;
}

void note_queued(Tracer& tracer, const Watch& watch) {
  if (watch.written.empty()) return;
  tracer.with_memory([&](MemoryMap& memory) {
    for (const auto address : watch.written) {
      if (auto* allocation = memory.find(address)) allocation->last_scan = watch.steps.back();
    }
  });
}

void wait_for_steps(const Tracer& tracer, const Scanner& scanner, const std::vector<Marker>& steps,
                    Handle stream) {
  for (const auto step : steps) {
    if (step.stream != key_of(stream) && !tracer.ring.has_ended(step)) scanner.wait_on_gpu(step, stream);
  }
}

void cancel_watch(Tracer& tracer, const Watch& watch) {
  __atomic_fetch_sub(&tracer.board.launches, 1, __ATOMIC_RELAXED);
  if (!watch.steps.empty()) __atomic_fetch_sub(&tracer.board.watched_launches, 1, __ATOMIC_RELAXED);
  for (const auto step : watch.steps) tracer.board.steps[step.slot].failed = true;
}

}  // namespace warpmend::tracer
