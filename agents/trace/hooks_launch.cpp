// The driver's functions that launch kernels.
#include "events.hpp"
#include "launches.hpp"
#include "tracer.hpp"

namespace warpmend::tracer {
namespace {

Status launch_with_scans(Tracer& tracer, const Call& call, const Scanner& scanner, const Launch& launch,
                         const Watch& watch) {
  for (const auto& job : watch.before) scanner.launch(job, launch.stream);
  const Status status = call.unreported();
  if (status != success) cancel_watch(tracer, watch);
  // A scan that starts early holds its multiprocessors until the kernel has ended.
  const bool starts_early = status == success && !launch.kernel->plan.is_collective;
  for (const auto& job : watch.after) {
    const Status scanned =
        starts_early ? scanner.launch_behind_kernel(job, launch.stream) : scanner.launch(job, launch.stream);
    // After a fault nothing runs. A launch that was accepted stays unfinished then, as it may be the culprit.
    if (scanned == success || (status == success && wire::ends_context(scanned))) continue;
    if (job.ends_step) tracer.ring.abandon({job.slot, job.sequence});
    if (status == success)
      tracer.link.report_gap("launches behind which the driver refused a scan", launch.kernel->symbol.data());
  }
  return status;
}

Status launch(Tracer& tracer, const Call& call, Handle function, const LaunchConfig& config, void** each,
              void** extra, bool is_cooperative = false) {
  Handle stream = call.stream(config.stream);
  const bool is_real = !is_captured(stream);
  auto* scanner = function ? tracer.scanner() : nullptr;
  if (!scanner) {
    const Status status = call(tracer);
    if (status == success && is_real) __atomic_fetch_add(&tracer.board.launches, 1, __ATOMIC_RELAXED);
    return status;
  }
  const auto* kernel = kernel_in(tracer, *scanner, function);
  const auto caller = kernel->plan.watched ? tracer.sites.here(call.name(), kernel->id) : CallSites::Caller{};
  Launch launch{kernel,
                Arguments::from(each, extra),
                config.grid,
                config.block,
                config.shared_bytes,
                stream,
                caller.site,
                caller.operation};
  const auto find_pointers = [&](LaunchPointers& pointers) {
    kernel->find_pointers(launch.arguments, launch.grid, launch.block, pointers);
    tracer.tensors.attach(pointers.all, caller.operation);
    launch.pointers = pointers.all;
  };
  if (!is_real) {
    LaunchPointers pointers;
    find_pointers(pointers);
    const Status status = call(tracer);
    if (status == success) tracer.graphs.captured(launch);
    return status;
  }

  std::unique_lock planning(scanner->mutex());
  find_pointers(scanner->space().pointers);
  publish_freed_tensors(tracer);
  auto& watch = scanner->space().watch;
  start_watch(tracer, *scanner, launch, watch);
  const bool may_repeat = !is_cooperative && config.attribute_count == 0 && tracer.has_had_one_context();
  const Status status = may_repeat && tracer.repeated.run(*scanner, function, launch, watch)
                            ? success
                            : launch_with_scans(tracer, call, *scanner, launch, watch);
  note_queued(tracer, watch);
  planning.unlock();
  if (status != success) tracer.report_error(call.name(), status, kernel->symbol.data());
  return status;
}

Status launch_unwatched(Tracer& tracer, const Call& call) {
  tracer.link.report_gap("launches through cuLaunchGrid and its kin, or on several GPUs at once");
  tracer.with_memory([](MemoryMap& memory) { memory.forget_all(); });
  __atomic_fetch_add(&tracer.board.launches, 1, __ATOMIC_RELAXED);
  return call(tracer);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
// clang-format off
HOOKS(cuLaunchKernel, _ptsz,
    (Handle f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz, unsigned shared,
     Handle stream, void** each, void** extra),
    (f, gx, gy, gz, bx, by, bz, shared, stream, each, extra),
    launch(tracer, call, f, {{gx, gy, gz}, {bx, by, bz}, shared, stream}, each, extra))
HOOKS(cuLaunchCooperativeKernel, _ptsz,
    (Handle f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz, unsigned shared,
     Handle stream, void** each),
    (f, gx, gy, gz, bx, by, bz, shared, stream, each),
    launch(tracer, call, f, {{gx, gy, gz}, {bx, by, bz}, shared, stream}, each, nullptr, true))
HOOKS(cuLaunchKernelEx, _ptsz, (const LaunchConfig* config, Handle f, void** each, void** extra),
    (config, f, each, extra), config ? launch(tracer, call, f, *config, each, extra) : call(tracer))
HOOK(cuLaunch, (Handle f), (f), launch_unwatched(tracer, call))
HOOK(cuLaunchGrid, (Handle f, int x, int y), (f, x, y), launch_unwatched(tracer, call))
HOOK(cuLaunchGridAsync, (Handle f, int x, int y, Handle s), (f, x, y, s), launch_unwatched(tracer, call))
HOOK(cuLaunchCooperativeKernelMultiDevice, (void* list, unsigned count, unsigned flags),
    (list, count, flags), launch_unwatched(tracer, call))
// clang-format on
// NOLINTEND(readability-identifier-naming)

}  // namespace warpmend::tracer
