#include "graph_nodes.hpp"

#include <algorithm>

#include "graph_order.hpp"
#include "tracer.hpp"

namespace warpmend::tracer {
namespace {

// CUgraphNodeType
enum NodeType : std::uint8_t {
  kernel_node = 0,
  copy_node = 1,
  memset_node = 2,
  graph_node = 4,
  allocation_node = 10,
  conditional_node = 13
};

int type_of(Handle node) {
  int type = -1;
  cu::node_type(node, &type);
  return type;
}

Handle child_of(Handle node) {
  Handle child = nullptr;
  return type_of(node) == graph_node && cu::child_graph(node, &child) == success ? child : nullptr;
}

GraphNode read_node(Tracer& tracer, const Scanner& scanner, Handle node) {
  using Kind = GraphNode::Kind;
  const int type = type_of(node);
  if (KernelNode parameters{}; type == kernel_node && cu::kernel_node(node, &parameters) == success) {
    GraphNode read{node};
    if (!scanner.is_scan(parameters)) read.set_kernel(tracer, scanner, parameters);
    return read;
  }
  if (Copy3d copy{}; type == copy_node && cu::copy_node(node, &copy) == success) {
    return {.node = node, .kind = Kind::write, .write = MemoryWrite::of(&copy)};
  }
  if (MemsetNode fill{}; type == memset_node && cu::memset_node(node, &fill) == success) {
    return {.node = node,
            .kind = Kind::write,
            .write = MemoryWrite::rows(fill.target, fill.pitch, fill.width * fill.element_size, fill.height)};
  }
  if (AllocationNode made{}; type == allocation_node && cu::allocation_node(node, &made) == success) {
    return {.node = node, .kind = Kind::allocation, .write = MemoryWrite::flat(made.address, made.bytes)};
  }
  if (type != conditional_node && type != kernel_node) return {node};
  tracer.link.report_gap("kernels in a graph's conditional nodes, which are not counted as launches either");
  return {node, Kind::unknown_write};
}

}  // namespace

void GraphNode::set_kernel(Tracer& tracer, const Scanner& scanner, const KernelNode& parameters) {
  const bool by_kernel = parameters.kernel != nullptr && !tracer.kernels.knows(parameters.function);
  kind = Kind::kernel;
  kernel = kernel_in(tracer, scanner, by_kernel ? parameters.kernel : parameters.function);
  arguments = kernel->pack(Arguments::from(parameters.arguments, parameters.extra));
  grid = parameters.grid;
  block = parameters.block;
}

Launch GraphNode::launch(Handle stream, std::uint32_t site) const {
  return {kernel, {.packed = arguments.data(), .packed_size = arguments.size()}, grid, block, stream, site,
          true};
}

void GraphNode::apply_to(MemoryMap& memory, const Scanner& scanner, std::uint32_t site) const {
  if (kind == Kind::write) write.apply_to(memory, site);
  if (kind == Kind::unknown_write) memory.forget_all();
  if (kind == Kind::allocation)
    memory.add({write.target, MemoryKind::of_graph, scanner.device(), scanner.context()});
}

GraphNodes read_nodes(Tracer& tracer, const Scanner& scanner, Handle graph) {
  GraphNodes nodes;
  for (const auto& each : nodes_in_order(graph)) {
    nodes.push_back(read_node(tracer, scanner, each.node));
    if (Handle child = child_of(each.node)) {
      for (auto& inner : read_nodes(tracer, scanner, child)) nodes.push_back(std::move(inner));
    }
  }
  return nodes;
}

// Scans that only the first replay needs can run ahead of the graph, so it is the second that counts.
std::size_t reserve_scans(Tracer& tracer, Scanner& scanner, GraphNodes& nodes) {
  auto memory = tracer.with_memory([](const MemoryMap& real) { return real; });
  const auto blocks_of = [&](const std::vector<wire::Job>& jobs) {
    std::vector<unsigned> blocks;
    blocks.reserve(jobs.size());
    for (const auto& job : jobs) blocks.push_back(scanner.blocks_for(job));
    return blocks;
  };
  std::size_t count = 0;
  for (int replay = 0; replay < 2; ++replay) {
    count = 0;
    for (auto& node : nodes) {
      node.apply_to(memory, scanner, 0);
      if (node.kind != GraphNode::Kind::kernel) continue;
      const auto watch = rehearse_watch(tracer, scanner, node.launch(nullptr, 0), memory);
      node.blocks_before = blocks_of(watch.before);
      node.blocks_after = blocks_of(watch.after);
      node.first_job = count;
      count += watch.before.size() + watch.after.size();
    }
  }
  return count;
}

WovenScans::WovenScans(const Scanner& scanner, Handle graph, std::span<const GraphNode> nodes, Address jobs)
    : scanner_(scanner), rest_(nodes), jobs_(jobs) {
  weave(graph);
}

void WovenScans::weave(Handle graph) {
  Handle last_scan = nullptr;
  Handle previous = nullptr;
  for (auto& [node, predecessors] : nodes_in_order(graph)) {
    if (previous && std::ranges::count(predecessors, previous) == 0) joins_branches_ = true;
    previous = node;
    if (rest_.empty()) complete_ = false;
    if (!complete_) return;
    const auto& plan = rest_.front();
    rest_ = rest_.subspan(1);
    if (last_scan) predecessors.push_back(last_scan);
    Handle before = plan.blocks_before.empty()
                        ? last_scan
                        : add_chain(graph, predecessors, plan.blocks_before, plan.first_job);
    if (before && cu::add_edges(graph, &before, &node, 1) != success) complete_ = false;
    if (!plan.blocks_after.empty())
      last_scan = add_chain(graph, {node}, plan.blocks_after, plan.first_job + plan.blocks_before.size());
    if (Handle child = child_of(node)) weave(child);
  }
}

Handle WovenScans::add_chain(Handle graph, std::vector<Handle> after, const std::vector<unsigned>& blocks,
                             std::size_t first_job) {
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    Handle added = scanner_.add_node(graph, after, jobs_ + ((first_job + i) * sizeof(wire::Job)), blocks[i]);
    complete_ = complete_ && added != nullptr;
    if (!added) return nullptr;
    added_.push_back(added);
    after = {added};
  }
  return after.front();
}

bool WovenScans::remove() {
  while (!added_.empty() && cu::destroy_node(added_.back()) == success) added_.pop_back();
  const bool removed = added_.empty();
  added_.clear();
  return removed;
}

}  // namespace warpmend::tracer
