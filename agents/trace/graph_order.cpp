#include "graph_order.hpp"

#include <algorithm>
#include <map>

#include "graph_places.hpp"

namespace warpmend::tracer {
namespace {

/// The older call fails on edges that carry data.
Status get_edges(Handle graph, Handle* from, Handle* to, std::size_t* count) {
  if (!cu::graph_edges_with_data.exists()) return cu::graph_edges(graph, from, to, count);
  std::vector<std::uint64_t> data(*count);
  return cu::graph_edges_with_data(graph, from, to, from ? data.data() : nullptr, count);
}

}  // namespace

std::vector<OrderedNode> nodes_in_order(Handle graph) {
  std::size_t count = 0;
  if (cu::graph_nodes(graph, nullptr, &count) != success || count == 0) return {};
  std::vector<Handle> nodes(count);
  cu::graph_nodes(graph, nodes.data(), &count);
  std::size_t edges = 0;
  get_edges(graph, nullptr, nullptr, &edges);
  std::vector<Handle> from(edges);
  std::vector<Handle> to(edges);
  if (edges != 0 && get_edges(graph, from.data(), to.data(), &edges) != success) return {};

  std::map<Handle, std::uint32_t> index_of;
  for (std::uint32_t i = 0; i < count; ++i) index_of[nodes[i]] = i;
  wire::Predecessors predecessors(count);
  for (std::size_t i = 0; i < edges; ++i) {
    auto& earlier = predecessors[index_of[to[i]]];
    // Two nodes may be joined by several kinds of edge.
    if (std::ranges::count(earlier, index_of[from[i]]) == 0) earlier.push_back(index_of[from[i]]);
  }
  const auto oldest_first = [](std::uint32_t node, std::uint32_t) { return ~node; };
  const auto places = wire::places_by(predecessors, oldest_first);
  // Nodes in a cycle get no place, and the driver refuses such a graph.
  if (std::ranges::count(places, 0U) != 0) return {};
  std::vector<OrderedNode> ordered(count);
  for (std::size_t i = 0; i < count; ++i) {
    auto& placed = ordered[places[i] - 1];
    placed.node = nodes[i];
    for (const auto earlier : predecessors[i]) placed.predecessors.push_back(nodes[earlier]);
  }
  return ordered;
}

}  // namespace warpmend::tracer
