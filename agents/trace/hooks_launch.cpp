// The driver's functions that launch kernels and graphs.
#include "launches.hpp"
#include "tracer.hpp"

namespace warpmend::tracer {
namespace {

Status launch(Tracer& tracer, const Call& call, Handle function, const LaunchConfig& config, void** each,
              void** extra = nullptr) {
  Handle stream = call.stream(config.stream);
  if (is_captured(stream)) return call(tracer);
  auto* scanner = function ? tracer.scanner() : nullptr;
  if (!scanner) {
    const Status status = call(tracer);
    if (status == success) __atomic_fetch_add(&tracer.board.launches, 1, __ATOMIC_RELAXED);
    return status;
  }
  const auto* kernel = kernel_in(tracer, *scanner, function);
  const auto site = kernel->plan.watched ? tracer.sites.here(call.name(), kernel->id) : 0;

  std::unique_lock planning(scanner->mutex());
  const auto watch = start_watch(
      tracer, *scanner, {kernel, Arguments::from(each, extra), config.grid, config.block, stream, site});
  wait_for_steps(tracer, *scanner, watch.waits, stream);
  for (const auto& job : watch.before) scanner->launch(job, stream);
  const Status status = call.unreported();
  if (status != success) cancel_watch(tracer, watch);
  for (const auto& job : watch.after) {
    const Status scanned = scanner->launch(job, stream);
    // After a fault nothing runs. A launch that was accepted stays unfinished then, as it may be the culprit.
    if (scanned == success || (status == success && wire::ends_context(scanned))) continue;
    if (job.ends_step) tracer.ring.abandon({job.slot, job.sequence});
    if (status == success)
      tracer.link.report_gap("launches behind which the driver refused a scan", kernel->symbol.data());
  }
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

struct NodeParameters {
  int type;
  std::array<int, 3> reserved;
  union {
    KernelNode kernel;
    Handle graph;
  };
};

Status set_any_node(Tracer& tracer, const Call& call, Handle executable, Handle node,
                    const NodeParameters* parameters) {
  constexpr int kernel_node = 0;
  constexpr int graph_node = 4;
  if (!parameters) return call(tracer);
  if (parameters->type == kernel_node)
    return tracer.graphs.set_kernel(tracer, call, executable, node, &parameters->kernel);
  if (parameters->type == graph_node)
    return tracer.graphs.update(tracer, call, executable, parameters->graph, node);
  return tracer.graphs.set_transfer(tracer, call, executable, node);
}

/// The first version of the structure ends early.
Status set_old_kernel(Tracer& tracer, const Call& call, Handle executable, Handle node,
                      const KernelNode* old) {
  if (!old) return call(tracer);
  const KernelNode whole{old->function, old->grid, old->block, old->shared_bytes, old->arguments, old->extra};
  return tracer.graphs.set_kernel(tracer, call, executable, node, &whole);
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
    launch(tracer, call, f, {{gx, gy, gz}, {bx, by, bz}, shared, stream}, each))
HOOKS(cuLaunchKernelEx, _ptsz, (const LaunchConfig* config, Handle f, void** each, void** extra),
    (config, f, each, extra), config ? launch(tracer, call, f, *config, each, extra) : call(tracer))
HOOK(cuLaunch, (Handle f), (f), launch_unwatched(tracer, call))
HOOK(cuLaunchGrid, (Handle f, int x, int y), (f, x, y), launch_unwatched(tracer, call))
HOOK(cuLaunchGridAsync, (Handle f, int x, int y, Handle s), (f, x, y, s), launch_unwatched(tracer, call))
HOOK(cuLaunchCooperativeKernelMultiDevice, (void* list, unsigned count, unsigned flags),
    (list, count, flags), launch_unwatched(tracer, call))

HOOK(cuGraphInstantiate, (Handle* exec, Handle graph, Handle* bad, char* log, size_t size),
    (exec, graph, bad, log, size), tracer.graphs.instantiate(tracer, call, exec, graph, 0))
HOOK(cuGraphInstantiate_v2, (Handle* exec, Handle graph, Handle* bad, char* log, size_t size),
    (exec, graph, bad, log, size), tracer.graphs.instantiate(tracer, call, exec, graph, 0))
HOOK(cuGraphInstantiateWithFlags, (Handle* exec, Handle graph, std::uint64_t flags), (exec, graph, flags),
    tracer.graphs.instantiate(tracer, call, exec, graph, flags))
HOOKS(cuGraphInstantiateWithParams, _ptsz, (Handle* exec, Handle graph, std::uint64_t* flags),
    (exec, graph, flags), flags ? tracer.graphs.instantiate(tracer, call, exec, graph, *flags) : call(tracer))
HOOKS(cuGraphLaunch, _ptsz, (Handle exec, Handle stream), (exec, stream),
    tracer.graphs.launch(tracer, call, exec, call.stream(stream)))
HOOK(cuGraphExecDestroy, (Handle exec), (exec), tracer.graphs.destroy(tracer, call, exec))
HOOK(cuGraphExecUpdate, (Handle exec, Handle graph, Handle* bad, void* result), (exec, graph, bad, result),
    tracer.graphs.update(tracer, call, exec, graph))
HOOK(cuGraphExecUpdate_v2, (Handle exec, Handle graph, void* result), (exec, graph, result),
    tracer.graphs.update(tracer, call, exec, graph))
HOOK(cuGraphExecChildGraphNodeSetParams, (Handle exec, Handle node, Handle graph), (exec, node, graph),
    tracer.graphs.update(tracer, call, exec, graph, node))
HOOK(cuGraphExecKernelNodeSetParams, (Handle exec, Handle node, const KernelNode* kernel),
    (exec, node, kernel), set_old_kernel(tracer, call, exec, node, kernel))
HOOK(cuGraphExecKernelNodeSetParams_v2, (Handle exec, Handle node, const KernelNode* kernel),
    (exec, node, kernel), tracer.graphs.set_kernel(tracer, call, exec, node, kernel))
HOOK(cuGraphExecMemcpyNodeSetParams, (Handle exec, Handle node, const void* copy, Handle context),
    (exec, node, copy, context), tracer.graphs.set_transfer(tracer, call, exec, node))
HOOK(cuGraphExecMemsetNodeSetParams, (Handle exec, Handle node, const void* fill, Handle context),
    (exec, node, fill, context), tracer.graphs.set_transfer(tracer, call, exec, node))
HOOK(cuGraphExecNodeSetParams, (Handle exec, Handle node, NodeParameters* parameters),
    (exec, node, parameters), set_any_node(tracer, call, exec, node, parameters))
HOOK(cuGraphNodeSetEnabled, (Handle exec, Handle node, unsigned enabled), (exec, node, enabled),
    tracer.graphs.set_enabled(tracer, call, exec, node, enabled != 0))
// clang-format on
// NOLINTEND(readability-identifier-naming)

}  // namespace warpmend::tracer
