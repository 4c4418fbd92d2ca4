#include "graph_nodes.hpp"

#include <algorithm>
#include <map>

#include "graph_order.hpp"
#include "graph_places.hpp"
#include "tracer.hpp"

namespace warpmend::tracer {
namespace {

// CUgraphNodeType
enum NodeType : std::uint8_t {
  kernel_node = 0,
  copy_node = 1,
  memset_node = 2,
  graph_node = 4,
  empty_node = 5,
  allocation_node = 10,
  free_node = 11,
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

bool is_updated_by_gpu(Handle node) {
  constexpr int device_updatable = 13;  // CUlaunchAttributeID
  std::array<std::uint64_t, 8> value{};
  return cu::kernel_node_attribute(node, device_updatable, value.data()) == success && (value[0] & 1U) != 0;
}

GraphNode read_node(Tracer& tracer, const Scanner& scanner, Handle node) {
  using Kind = GraphNode::Kind;
  const int type = type_of(node);
  if (KernelNode parameters{}; type == kernel_node && cu::kernel_node(node, &parameters) == success) {
    GraphNode read{.node = node, .is_updated_by_gpu = is_updated_by_gpu(node)};
    if (!scanner.is_scan(parameters)) read.set_kernel(tracer, scanner, parameters);
    tracer.graphs.recall_capture(read);
    return read;
  }
  if (Copy3d copy{}; type == copy_node && cu::copy_node(node, &copy) == success)
    return {node, {Kind::write, MemoryWrite::of(&copy)}};
  if (MemsetNode fill{}; type == memset_node && cu::memset_node(node, &fill) == success)
    return {node, {Kind::write, MemoryWrite::of(fill)}};
  if (AllocationNode made{}; type == allocation_node && cu::allocation_node(node, &made) == success)
    return {node, {Kind::allocation, MemoryWrite::flat(made.address, made.bytes)}};
  if (type == graph_node) return {node, {Kind::child}};
  if (type == empty_node || type == free_node) return {node};
  if (type == copy_node || type == memset_node) return {node, {Kind::unknown_write}};
  if (type != conditional_node && type != kernel_node) return {node, {Kind::ordering}};
  tracer.link.report_gap("kernels in a graph's conditional nodes, which are not counted as launches either");
  return {node, {Kind::unknown_write}};
}

/// Lists a graph's nodes with those of its child graphs.
struct FlatGraph {
  Tracer& tracer;
  const Scanner& scanner;
  GraphNodes nodes;
  wire::Predecessors edges;
  std::uint32_t branch = 0;

  /// `start` is empty, or the node that holds this graph.
  void add(Handle graph, const std::vector<std::uint32_t>& start) {
    // To wait for a child graph is to wait for all in it.
    std::map<Handle, std::pair<std::size_t, std::size_t>> spans;
    Handle previous = nullptr;
    for (auto& [node, predecessors] : nodes_in_order(graph)) {
      // A node that depends on the one before it continues that one's branch.
      if (previous && std::ranges::count(predecessors, previous) == 0) ++branch;
      previous = node;
      const auto index = static_cast<std::uint32_t>(nodes.size());
      nodes.emplace_back(read_node(tracer, scanner, node)).branch = branch;
      auto& earlier = edges.emplace_back(start);
      for (Handle each : predecessors) {
        for (auto [i, end] = spans[each]; i < end; ++i) earlier.push_back(static_cast<std::uint32_t>(i));
      }
      if (Handle child = child_of(node)) add(child, {index});
      spans[node] = {index, nodes.size()};
    }
  }
};

}  // namespace

bool GraphNode::Work::is_same(const Work& other) const {
  const bool same_kernel =
      kernel == other.kernel || (kernel && other.kernel && kernel->symbol == other.kernel->symbol);
  return kind == other.kind && same_kernel && arguments == other.arguments && grid == other.grid &&
         write.target.begin == other.write.target.begin && write.source == other.write.source;
}

void GraphNode::set_kernel(Tracer& tracer, const Scanner& scanner, const KernelNode& parameters) {
  const bool by_kernel = parameters.kernel != nullptr && !tracer.kernels.knows(parameters.function);
  const auto* kernel = kernel_in(tracer, scanner, by_kernel ? parameters.kernel : parameters.function);
  const auto arguments = Arguments::from(parameters.arguments, parameters.extra);
  LaunchPointers pointers;
  kernel->find_pointers(arguments, parameters.grid, parameters.block, pointers);
  work = {.kind = Kind::kernel,
          .kernel = kernel,
          .arguments = kernel->pack(arguments),
          .grid = parameters.grid,
          .block = parameters.block,
          .shared_bytes = parameters.shared_bytes,
          .pointers = std::move(pointers.all)};
}

Launch GraphNode::launch(Handle stream, std::uint32_t site) const {
  return {.kernel = work.kernel,
          .arguments = {.packed = work.arguments.data(), .packed_size = work.arguments.size()},
          .grid = work.grid,
          .block = work.block,
          .shared_bytes = work.shared_bytes,
          .stream = stream,
          .site = work.site != 0 ? work.site : site,
          .operation = work.operation,
          .pointers = work.pointers,
          .in_graph = true,
          .branch = branch,
          .graph_place = place};
}

void GraphNode::apply_to(MemoryMap& memory, const Scanner& scanner, std::uint32_t site) const {
  if (work.kind == Kind::write) work.write.apply_to(memory, site);
  if (work.kind == Kind::unknown_write) memory.forget_all();
  if (work.kind == Kind::allocation)
    memory.add({work.write.target, MemoryKind::of_graph, scanner.device(), scanner.context()});
}

GraphNodes read_nodes(Tracer& tracer, const Scanner& scanner, Handle graph) {
  FlatGraph flat{tracer, scanner};
  flat.add(graph, {});
  return std::move(flat.nodes);
}

GraphNodes read_placed_nodes(Tracer& tracer, const Scanner& scanner, Handle graph) {
  FlatGraph flat{tracer, scanner};
  flat.add(graph, {});
  const auto [first, second] = wire::opposite_orders(flat.edges);
  for (std::size_t i = 0; i < flat.nodes.size(); ++i) flat.nodes[i].place = {0, first[i], second[i]};
  return std::move(flat.nodes);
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
      if (node.work.kind != GraphNode::Kind::kernel) continue;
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
  // The last scan behind each node. What waited for the node waits for that too.
  std::map<Handle, Handle> last_scans;
  for (auto& [node, predecessors] : nodes_in_order(graph)) {
    if (rest_.empty()) complete_ = false;
    if (!complete_) return;
    const auto& plan = rest_.front();
    rest_ = rest_.subspan(1);
    for (Handle& earlier : predecessors) {
      const auto scan = last_scans.find(earlier);
      if (scan == last_scans.end()) continue;
      earlier = scan->second;
      if (plan.blocks_before.empty()) add_edge(graph, earlier, node);
    }
    if (!plan.blocks_before.empty())
      add_edge(graph, add_chain(graph, predecessors, plan.blocks_before, plan.first_job), node);
    if (!plan.blocks_after.empty())
      last_scans[node] =
          add_chain(graph, {node}, plan.blocks_after, plan.first_job + plan.blocks_before.size());
    if (Handle child = child_of(node)) weave(child);
  }
}

void WovenScans::add_edge(Handle graph, Handle from, Handle to) {
  if (!from || cu::add_edges(graph, &from, &to, 1) != success) complete_ = false;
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
