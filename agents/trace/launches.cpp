#include "launches.hpp"

#include <algorithm>

#include "events.hpp"
#include "tracer.hpp"

namespace warpmend::tracer {
namespace {

ScanRequest request_for(const Tracer& tracer, const Scanner& scanner, const Launch& launch) {
  const auto& plan = launch.kernel->plan;
  std::uint64_t threads = 1;
  for (std::size_t axis = 0; axis < 3; ++axis)
    threads *= std::uint64_t{launch.grid[axis]} * launch.block[axis];
  return {.pointers = launch.pointers,
          .kernel = plan,
          .threads = threads,
          .elements = plan.counts_elements ? launch.kernel->first_number(launch.arguments) : 0,
          .device = scanner.device(),
          .lane = key_of(launch.stream) ^ (std::uint64_t{launch.branch} << 48U),
          .settings = tracer.board.settings};
}

/// Adds the jobs of each step that the plan needs, and calls `visit(first buffer, before, after)` with them.
/// There is always one, with a job behind the launch: that is how a kernel that hangs or faults is told from
/// those before it.
template <typename Visit>
void add_parts(Scanner& scanner, const ScanPlan& plan, bool sends_before, Watch& watch, Visit visit) {
  for (std::size_t first = 0; first == 0 || first < plan.buffers.size(); first += wire::buffers_per_step) {
    const auto before = watch.before.size();
    const auto after = watch.after.size();
    scanner.add_jobs(plan.before, plan.buffers, first, watch.before);
    scanner.add_jobs(plan.after, plan.buffers, first, watch.after);
    if (sends_before) watch.before.emplace_back().sends_buffers = true;
    if (watch.after.size() == after) watch.after.emplace_back();
    watch.after.back().ends_step = true;
    visit(first, std::span(watch.before).subspan(before), std::span(watch.after).subspan(after));
  }
}

void report_gaps(Tracer& tracer, const ScanPlan& plan, const Kernel& kernel) {
  if (plan.reaches_other_gpu) tracer.link.report_gap("writes to another GPU's memory", kernel.symbol.data());
  if (plan.was_cut_short) tracer.link.report_gap(wire::far_writes_gap, kernel.symbol.data());
  if (!std::ranges::all_of(plan.beside, [&](Marker scan) { return tracer.ring.has_ended(scan); }))
    tracer.link.report_gap(wire::shared_scan_gap);
  if (plan.too_many_allocations) {
    tracer.link.report_gap("writes through pointers kept in memory, with over 256 allocations to search",
                           kernel.symbol.data());
  }
}

}  // namespace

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

void start_watch(Tracer& tracer, Scanner& scanner, const Launch& launch, Watch& watch) {
  watch.before.clear();
  watch.after.clear();
  watch.steps.clear();
  watch.written.clear();
  auto& board = tracer.board;
  const auto& settings = board.settings;
  const auto& kernel = *launch.kernel;
  const auto number = __atomic_fetch_add(&board.launches, 1, __ATOMIC_RELAXED);
  if (!kernel.plan.watched || number < settings.from || (number - settings.from) % settings.every != 0) {
    tracer.with_memory([&](MemoryMap& memory) {
      memory.forget_all();
      if (number + 1 == settings.from) memory.forget_copies();
    });
    return;
  }
  const bool has_watched_all = __atomic_fetch_add(&board.watched_launches, 1, __ATOMIC_RELAXED) == number;
  const auto request = request_for(tracer, scanner, launch);
  auto& plan = scanner.space().plan;
  tracer.with_memory([&](MemoryMap& memory) { plan_scans(request, memory, plan); });
  report_gaps(tracer, plan, kernel);

  auto step = step_in(tracer, wire::StepKind::launch, launch.stream, launch.site);
  step.launch = number;
  step.kernel = kernel.id;
  step.operation = launch.operation;
  step.grid = launch.grid;
  step.block = launch.block;
  step.shared_bytes = launch.shared_bytes;
  step.first_number = kernel.first_number(launch.arguments);
  step.in_graph = launch.in_graph;
  step.graph_place = launch.graph_place;
  if (settings.digests) step.argument_digest = kernel.digest(launch.arguments, plan);
  kernel.copy_arguments(launch.arguments, step.arguments);
  const auto publish = [&](std::size_t first, std::span<wire::Job> before, std::span<wire::Job> after) {
    const auto rest = std::span(plan.buffers).subspan(first);
    step.part = static_cast<std::uint16_t>(watch.steps.size());
    step.is_last_part = rest.size() <= wire::buffers_per_step;
    watch.steps.push_back(
        tracer.ring.publish(step, rest.first(std::min(rest.size(), wire::buffers_per_step))));
    // Each context has a count of its own, and warpmend knows only their sum.
    for (auto& job : after)
      job.is_optional = plan.keeps_finite && has_watched_all && tracer.has_had_one_context();
    after.back().has_digests = settings.digests;
    after.back().sends_buffers = number == settings.copy_after;
    for (const auto jobs : {before, after}) {
      for (auto& job : jobs) scanner.assign(job, watch.steps.back(), launch.site);
    }
  };
  add_parts(scanner, plan, number == settings.copy_before, watch, publish);
  for (const auto& buffer : plan.buffers) {
    if (buffer.slot.writes) watch.written.push_back(buffer.begin);
  }
}

Watch rehearse_watch(const Tracer& tracer, Scanner& scanner, const Launch& launch, MemoryMap& memory) {
  Watch watch;
  if (!launch.kernel->plan.watched) {
    memory.forget_all();
    return watch;
  }
  auto& plan = scanner.space().plan;
  plan_scans(request_for(tracer, scanner, launch), memory, plan);
  add_parts(scanner, plan, tracer.board.settings.copy_before != wire::no_launch, watch, [](auto...) {});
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

void cancel_watch(Tracer& tracer, const Watch& watch) {
  __atomic_fetch_sub(&tracer.board.launches, 1, __ATOMIC_RELAXED);
  if (!watch.steps.empty()) __atomic_fetch_sub(&tracer.board.watched_launches, 1, __ATOMIC_RELAXED);
  for (const auto step : watch.steps) tracer.board.steps[step.slot].failed = true;
}

}  // namespace warpmend::tracer
