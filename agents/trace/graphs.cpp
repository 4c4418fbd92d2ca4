#include "graphs.hpp"

#include <algorithm>
#include <memory>

#include "events.hpp"
#include "tracer.hpp"

namespace warpmend::tracer {

struct WatchedGraph {
  Scanner* scanner = nullptr;
  GraphNodes nodes;
  std::uint64_t flags = 0;
  /// The executable with scan nodes: a twin, or the program's own. Null when its kernels are only counted.
  Handle scanning = nullptr;
  /// The graph that the twin was made from.
  Handle twin = nullptr;
  /// On the GPU.
  Address jobs = 0;
  std::size_t job_count = 0;
  /// Its scan nodes are still in the program's graph.
  bool scans_stay = false;
  Marker last_step;

  GraphNode* find(Handle node) {
    const auto found = std::ranges::find(nodes, node, &GraphNode::node);
    return found == nodes.end() ? nullptr : &*found;
  }
};

namespace {

using NodeKind = GraphNode::Kind;

constexpr std::uint64_t launched_from_device = 4;
/// Those of CUgraphInstantiate_flags that say how a graph runs.
constexpr std::uint64_t running_flags = 1U | 8U;
/// All steps of a replay are on the Board at once.
constexpr std::size_t most_jobs = wire::step_slots;
constexpr const char* unscanned_graph_gap =
    "a graph that is launched from the GPU, needs over 16,384 scans, or would not take them";

bool has_node(const GraphNodes& nodes, NodeKind kind) {
  return std::ranges::any_of(nodes, [&](const GraphNode& node) { return node.work.kind == kind; });
}

/// One replay's jobs, each in the place of the node that will run it.
class Replay {
 public:
  Replay(Tracer& tracer, WatchedGraph& graph, Handle stream)
      : tracer_(tracer), graph_(graph), stream_(stream), jobs_(graph.job_count) {}

  void plan(std::uint32_t site) {
    auto& scanner = *graph_.scanner;
    // The driver too runs one executable's replays one after another.
    if (graph_.last_step.stream != key_of(stream_) && !tracer_.ring.has_ended(graph_.last_step))
      scanner.wait_on_gpu(graph_.last_step, stream_);
    static constinit std::atomic<std::uint32_t> replays;
    // Such nodes may order the branches by way of events, memory or the host.
    const auto replay = has_node(graph_.nodes, NodeKind::ordering) ? 0 : ++replays;
    for (auto& node : graph_.nodes) {
      if (!node.enabled) continue;
      node.place.replay = replay;
      if (node.work.kind == NodeKind::kernel) {
        start_watch(tracer_, scanner, node.launch(stream_, site), watches_.emplace_back());
        place(node, watches_.back());
        continue;
      }
      tracer_.with_memory([&](MemoryMap& memory) { node.apply_to(memory, scanner, site); });
      if (node.work.kind == NodeKind::write)
        note_graph_write(tracer_, node.work.write, stream_, site, node.place);
      if (node.work.kind == NodeKind::ordering) publish_order(tracer_, wire::StepKind::all_ended);
    }
    if (!jobs_.empty()) cu::upload(graph_.jobs, jobs_.data(), jobs_.size() * sizeof(wire::Job), stream_);
  }

  void finish(bool launched) {
    for (const auto& job : late_) graph_.scanner->launch(job, stream_);
    for (const auto& watch : watches_) {
      if (launched) {
        note_queued(tracer_, watch);
        if (!watch.steps.empty()) graph_.last_step = watch.steps.back();
        continue;
      }
      cancel_watch(tracer_, watch);
      for (const auto step : watch.steps) tracer_.ring.abandon(step);
    }
    tracer_.with_memory([&](MemoryMap& memory) {
      if (!launched || !late_.empty()) memory.forget_all();
    });
  }

 private:
  void place(const GraphNode& node, const Watch& watch) {
    const auto before = node.blocks_before.size();
    // Those that have no node are the first: checks of copies that the host made before this replay.
    const auto early = watch.before.size() - std::min(before, watch.before.size());
    for (std::size_t i = 0; i < watch.before.size(); ++i) {
      if (i < early) {
        graph_.scanner->launch(watch.before[i], stream_);
      } else {
        jobs_[node.first_job + i - early] = watch.before[i];
      }
    }
    for (std::size_t i = 0; i < watch.after.size(); ++i) {
      if (i < node.blocks_after.size()) {
        jobs_[node.first_job + before + i] = watch.after[i];
        continue;
      }
      late_.push_back(watch.after[i]);
      tracer_.link.report_gap(
          "some buffers of a graph's kernel until the graph's end, as its parameters were changed",
          node.work.kernel->symbol.data());
    }
  }

  Tracer& tracer_;
  WatchedGraph& graph_;
  Handle stream_;
  std::vector<wire::Job> jobs_;
  std::vector<wire::Job> late_;
  std::vector<Watch> watches_;
};

bool prepare_jobs(Tracer& tracer, WatchedGraph& graph) {
  if ((graph.flags & launched_from_device) != 0) return false;
  if (std::ranges::any_of(graph.nodes, &GraphNode::is_updated_by_gpu)) return false;
  graph.job_count = reserve_scans(tracer, *graph.scanner, graph.nodes);
  const auto bytes = graph.job_count * sizeof(wire::Job);
  const auto is_other = [](const GraphNode& node) { return node.work.kind != NodeKind::kernel; };
  if (graph.job_count + std::ranges::count_if(graph.nodes, is_other) > most_jobs ||
      (bytes != 0 && cu::allocate(&graph.jobs, bytes) != success))
    return false;
  if (bytes != 0) graph.scanner->fill_now({graph.jobs, graph.jobs + bytes}, 0);
  return true;
}

/// A copy of `graph` with the scan nodes that `nodes` ask for; null if that cannot be had.
Handle woven_copy(const WatchedGraph& watched, Handle graph, std::span<const GraphNode> nodes) {
  Handle copy = nullptr;
  if (cu::clone_graph(&copy, graph) != success) return nullptr;
  if (WovenScans(*watched.scanner, copy, nodes, watched.jobs).complete()) return copy;
  cu::destroy_graph(copy);
  return nullptr;
}

void drop_twin(WatchedGraph& watched) {
  if (watched.twin && watched.scanning) cu::destroy_executable(watched.scanning);
  if (watched.twin) cu::destroy_graph(watched.twin);
  watched.twin = watched.scanning = nullptr;
}

/// From now on the program's own executable runs, which has had every change.
void stop_scanning(Tracer& tracer, WatchedGraph& watched) {
  drop_twin(watched);
  tracer.link.report_gap("a graph after a change that its copy with scans would not take");
}

bool make_twin(Tracer& tracer, WatchedGraph& watched, Handle graph) {
  if (cu::clone_graph(&watched.twin, graph) != success) {
    watched.twin = nullptr;
    return false;
  }
  const auto copies = read_nodes(tracer, *watched.scanner, watched.twin);
  const auto is_same = [](const GraphNode& a, const GraphNode& b) { return a.work.is_same(b.work); };
  if (std::ranges::equal(copies, watched.nodes, is_same) &&
      WovenScans(*watched.scanner, watched.twin, watched.nodes, watched.jobs).complete() &&
      cu::instantiate(&watched.scanning, watched.twin, watched.flags & running_flags) == success) {
    for (std::size_t i = 0; i < copies.size(); ++i) watched.nodes[i].twin = copies[i].node;
    return true;
  }
  watched.scanning = nullptr;
  drop_twin(watched);
  return false;
}

/// The driver neither copies a graph that allocates nor instantiates it twice, so that gets the scans itself.
Status instantiate_woven(WatchedGraph& watched, const Call& call, const Handle* executable, Handle graph) {
  WovenScans scans(*watched.scanner, graph, watched.nodes, watched.jobs);
  const Status status = scans.complete() ? call.unreported() : invalid_value;
  watched.scans_stay = !scans.remove();
  if (status == success) watched.scanning = *executable;
  return status;
}

void take_work(std::span<GraphNode> nodes, GraphNodes fresh) {
  for (std::size_t i = 0; i < std::min(nodes.size(), fresh.size()); ++i)
    nodes[i].work = std::move(fresh[i].work);
}

}  // namespace

WatchedGraph* Graphs::find(Handle executable) {
  const std::scoped_lock lock(mutex_);
  const auto found = graphs_.find(executable);
  return found == graphs_.end() ? nullptr : found->second;
}

void Graphs::captured(const Launch& launch) {
  int status = 0;
  const Handle* last = nullptr;
  const void* data = nullptr;
  std::size_t count = 0;
  const Status asked =
      cu::capture_info_with_data.exists()
          ? cu::capture_info_with_data(launch.stream, &status, nullptr, nullptr, &last, &data, &count)
          : cu::capture_info(launch.stream, &status, nullptr, nullptr, &last, &count);
  if (asked != success || count != 1) return;
  const std::scoped_lock lock(mutex_);
  captures_[*last] = {.kernel = launch.kernel,
                      .arguments = launch.kernel->pack(launch.arguments),
                      .pointers = {launch.pointers.begin(), launch.pointers.end()},
                      .site = launch.site,
                      .operation = launch.operation};
}

void Graphs::recall_capture(GraphNode& node) {
  const std::scoped_lock lock(mutex_);
  const auto found = captures_.find(node.node);
  // The handle may since have been given to another node.
  if (found == captures_.end() || found->second.arguments != node.work.arguments || !node.work.kernel ||
      found->second.kernel->symbol != node.work.kernel->symbol)
    return;
  node.work.kernel = found->second.kernel;
  node.work.pointers = found->second.pointers;
  node.work.site = found->second.site;
  node.work.operation = found->second.operation;
}

Status Graphs::instantiate(Tracer& tracer, const Call& call, const Handle* executable, Handle graph,
                           std::uint64_t flags) {
  auto* scanner = tracer.scanner();
  if (!scanner) return call(tracer);
  const OutsideCapture outside;
  auto watched = std::make_unique<WatchedGraph>(
      WatchedGraph{scanner, read_placed_nodes(tracer, *scanner, graph), flags});
  const std::scoped_lock planning(scanner->mutex());
  const bool has_jobs = prepare_jobs(tracer, *watched);
  const bool needs_own_scans = has_jobs && !make_twin(tracer, *watched, graph);
  // The program could not update a child graph that has had scan nodes.
  const bool is_woven = needs_own_scans && !has_node(watched->nodes, NodeKind::child) &&
                        instantiate_woven(*watched, call, executable, graph) == success;
  if (const Status status = is_woven ? success : call(tracer); status != success) {
    drop_twin(*watched);
    return status;
  }
  if (!watched->scanning) tracer.link.report_gap(unscanned_graph_gap);
  const std::scoped_lock lock(mutex_);
  graphs_[*executable] = watched.release();
  return success;
}

Status Graphs::update(Tracer& tracer, const Call& call, Handle executable, Handle graph) {
  auto* watched = find(executable);
  if (!watched || !watched->scanning) return call.unreported();
  const OutsideCapture outside;
  auto fresh = read_nodes(tracer, *watched->scanner, graph);
  const std::scoped_lock planning(watched->scanner->mutex());
  if (!watched->twin) {
    // The driver refuses an update to another shape, and programs count on that.
    if (fresh.size() != watched->nodes.size()) return call.unreported();
    WovenScans scans(*watched->scanner, graph, watched->nodes, watched->jobs);
    const Status status = call.unreported();
    scans.remove();
    if (status == success) take_work(watched->nodes, std::move(fresh));
    return status;
  }
  if (const Status status = call.unreported(); status != success) return status;
  take_work(watched->nodes, std::move(fresh));
  Handle copy = woven_copy(*watched, graph, watched->nodes);
  std::array<std::uint64_t, 4> result{};
  if (!copy || cu::update_executable(watched->scanning, copy, result.data()) != success)
    stop_scanning(tracer, *watched);
  if (copy) cu::destroy_graph(copy);
  return success;
}

Status Graphs::change(Tracer& tracer, const Call& call, Handle& executable, Handle& node,
                      const NodeChange& change) {
  auto* watched = find(executable);
  // Programs try whether a child graph still fits.
  const Status status = change.child ? call.unreported() : call(tracer);
  if (status != success || !watched || !watched->scanning) return status;
  const OutsideCapture outside;
  auto* changed = watched->find(node);
  auto fresh = changed && change.child ? read_nodes(tracer, *watched->scanner, *change.child) : GraphNodes();
  if (changed && change.kernel) changed->set_kernel(tracer, *watched->scanner, *change.kernel);
  const std::scoped_lock planning(watched->scanner->mutex());
  if (changed && change.write) changed->work.write = *change.write;
  if (changed && change.enabled) changed->enabled = *change.enabled;
  if (!watched->twin) return success;

  // The same call again, for the twin.
  executable = watched->scanning;
  node = changed ? changed->twin : nullptr;
  Handle copy = nullptr;
  if (changed && change.child) {
    const auto inside = std::span(watched->nodes).subspan(changed - watched->nodes.data() + 1);
    take_work(inside, std::move(fresh));
    *change.child = copy = woven_copy(*watched, *change.child, inside);
  }
  if (!node || (change.child && !copy) || call.unreported() != success) stop_scanning(tracer, *watched);
  if (copy) cu::destroy_graph(copy);
  return success;
}

Status Graphs::launch(Tracer& tracer, const Call& call, Handle& executable, Handle stream) {
  auto* watched = find(executable);
  if (!watched || is_captured(stream)) return call(tracer);
  if (!watched->scanning) {
    const Status status = call(tracer);
    const auto kernels = std::ranges::count(watched->nodes, NodeKind::kernel,
                                            [](const GraphNode& node) { return node.work.kind; });
    if (status == success) __atomic_fetch_add(&tracer.board.launches, kernels, __ATOMIC_RELAXED);
    tracer.with_memory([](MemoryMap& memory) { memory.forget_all(); });
    publish_order(tracer, wire::StepKind::all_ended);
    return status;
  }
  const auto site = tracer.sites.here(call.name()).site;
  publish_freed_tensors(tracer);
  const std::scoped_lock planning(watched->scanner->mutex());
  const OutsideCapture outside;
  Replay replay(tracer, *watched, stream);
  replay.plan(site);
  executable = watched->scanning;
  const Status status = call.unreported();
  replay.finish(status == success);
  if (status != success) tracer.report_error(call.name(), status, "");
  return status;
}

Status Graphs::destroy(Tracer& tracer, const Call& call, Handle executable) {
  const std::unique_ptr<WatchedGraph> watched(find(executable));
  if (!watched) return call(tracer);
  {
    const std::scoped_lock lock(mutex_);
    graphs_.erase(executable);
  }
  const Status status = call(tracer);
  drop_twin(*watched);
  // Freeing would wait for the GPU, which the program may not want to.
  if (status != success || watched->jobs == 0 || !tracer.ring.has_ended(watched->last_step)) return status;
  const OutsideCapture outside;
  if (watched->scans_stay) {
    watched->scanner->fill_now({watched->jobs, watched->jobs + (watched->job_count * sizeof(wire::Job))}, 0);
  } else {
    cu::release(watched->jobs);
  }
  return status;
}

}  // namespace warpmend::tracer
