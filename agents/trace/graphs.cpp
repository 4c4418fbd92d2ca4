#include "graphs.hpp"

#include <algorithm>
#include <memory>

#include "graph_nodes.hpp"
#include "tracer.hpp"

namespace warpmend::tracer {

struct WatchedGraph {
  Scanner* scanner = nullptr;
  GraphNodes nodes;
  /// On the GPU; 0 when the graph has no scan nodes, and its kernels are only counted.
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

constexpr std::uint64_t launched_from_device = 4;
/// All steps of a replay are on the Board at once.
constexpr std::size_t most_jobs = wire::step_slots;

/// One replay's jobs, each in the place of the node that will run it.
class Replay {
 public:
  Replay(Tracer& tracer, WatchedGraph& graph, Handle stream)
      : tracer_(tracer), graph_(graph), stream_(stream), jobs_(graph.job_count) {}

  void plan(std::uint32_t site) {
    auto& scanner = *graph_.scanner;
    wait_for_steps(tracer_, scanner, {graph_.last_step}, stream_);
    for (const auto& node : graph_.nodes) {
      if (!node.enabled) continue;
      if (node.kind != GraphNode::Kind::kernel) {
        tracer_.with_memory([&](MemoryMap& memory) { node.apply_to(memory, scanner, site); });
        continue;
      }
      const auto& watch = watches_.emplace_back(start_watch(tracer_, scanner, node.launch(stream_, site)));
      wait_for_steps(tracer_, scanner, watch.waits, stream_);
      place(node, watch);
    }
    cu::upload(graph_.jobs, jobs_.data(), jobs_.size() * sizeof(wire::Job), stream_);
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
          node.kernel->symbol.data());
    }
  }

  Tracer& tracer_;
  WatchedGraph& graph_;
  Handle stream_;
  std::vector<wire::Job> jobs_;
  std::vector<wire::Job> late_;
  std::vector<Watch> watches_;
};

bool prepare_jobs(Tracer& tracer, WatchedGraph& graph, std::uint64_t flags) {
  if ((flags & launched_from_device) != 0) return false;
  graph.job_count = reserve_scans(tracer, *graph.scanner, graph.nodes);
  const auto bytes = graph.job_count * sizeof(wire::Job);
  if (graph.job_count > most_jobs || (bytes != 0 && cu::allocate(&graph.jobs, bytes) != success))
    return false;
  if (bytes != 0) graph.scanner->fill_now({graph.jobs, graph.jobs + bytes}, 0);
  return true;
}

}  // namespace

WatchedGraph* Graphs::find(Handle executable) {
  const std::scoped_lock lock(mutex_);
  const auto found = graphs_.find(executable);
  return found == graphs_.end() ? nullptr : found->second;
}

Status Graphs::instantiate(Tracer& tracer, const Call& call, const Handle* executable, Handle graph,
                           std::uint64_t flags) {
  auto* scanner = tracer.scanner();
  if (!scanner) return call(tracer);
  const OutsideCapture outside;
  auto watched = std::make_unique<WatchedGraph>(WatchedGraph{scanner, read_nodes(tracer, *scanner, graph)});
  const std::scoped_lock planning(scanner->mutex());
  Status status = invalid_value;
  if (prepare_jobs(tracer, *watched, flags)) {
    WovenScans scans(*scanner, graph, watched->nodes, watched->jobs);
    if (scans.complete()) status = call.unreported();
    if (status == success && scans.joins_branches()) tracer.link.report_gap(wire::ordered_streams_gap);
    watched->scans_stay = !scans.remove();
  }
  if (status != success) {
    watched->jobs = 0;
    status = call(tracer);
    if (status != success) return status;
    tracer.link.report_gap(
        "a graph that is launched from the GPU, needs over 16,384 scans, or would not take them");
  }
  const std::scoped_lock lock(mutex_);
  graphs_[*executable] = watched.release();
  return success;
}

Status Graphs::update(Tracer& tracer, const Call& call, Handle executable, Handle graph, Handle node) {
  auto* watched = find(executable);
  if (!watched) return call.unreported();
  auto& scanner = *watched->scanner;
  auto fresh = read_nodes(tracer, scanner, graph);
  const std::scoped_lock planning(scanner.mutex());
  const auto* holder = watched->find(node);
  const auto old = std::span(watched->nodes).subspan(holder ? holder - watched->nodes.data() + 1 : 0);
  // The driver refuses an update to another shape, and programs count on that.
  if (fresh.size() > old.size()) return call.unreported();
  const auto unscanned = GraphNodes(old.size());
  const WovenScans scans(scanner, graph, watched->jobs != 0 ? old : std::span<const GraphNode>(unscanned),
                         watched->jobs);
  const Status status = call.unreported();
  for (std::size_t i = 0; status == success && i < fresh.size(); ++i) {
    old[i].kind = fresh[i].kind;
    old[i].write = fresh[i].write;
    old[i].kernel = fresh[i].kernel;
    old[i].arguments = std::move(fresh[i].arguments);
    old[i].grid = fresh[i].grid;
    old[i].block = fresh[i].block;
  }
  return status;
}

Status Graphs::set_kernel(Tracer& tracer, const Call& call, Handle executable, Handle node,
                          const KernelNode* kernel) {
  const Status status = call(tracer);
  auto* watched = status == success ? find(executable) : nullptr;
  if (auto* changed = watched ? watched->find(node) : nullptr)
    changed->set_kernel(tracer, *watched->scanner, *kernel);
  return status;
}

Status Graphs::set_enabled(Tracer& tracer, const Call& call, Handle executable, Handle node, bool enabled) {
  const Status status = call(tracer);
  auto* watched = status == success ? find(executable) : nullptr;
  if (auto* changed = watched ? watched->find(node) : nullptr) changed->enabled = enabled;
  return status;
}

Status Graphs::set_transfer(Tracer& tracer, const Call& call, Handle executable, Handle node) {
  const Status status = call(tracer);
  auto* watched = status == success ? find(executable) : nullptr;
  auto* changed = watched ? watched->find(node) : nullptr;
  if (changed && changed->kind == GraphNode::Kind::write) changed->kind = GraphNode::Kind::unknown_write;
  return status;
}

Status Graphs::launch(Tracer& tracer, const Call& call, Handle executable, Handle stream) {
  auto* watched = find(executable);
  if (!watched || is_captured(stream)) return call(tracer);
  if (watched->jobs == 0) {
    const Status status = call(tracer);
    const auto kernels = std::ranges::count(watched->nodes, GraphNode::Kind::kernel, &GraphNode::kind);
    if (status == success) __atomic_fetch_add(&tracer.board.launches, kernels, __ATOMIC_RELAXED);
    tracer.with_memory([](MemoryMap& memory) { memory.forget_all(); });
    return status;
  }
  const auto site = tracer.sites.here(call.name());
  const std::scoped_lock planning(watched->scanner->mutex());
  const OutsideCapture outside;
  Replay replay(tracer, *watched, stream);
  replay.plan(site);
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
