// Two orders of a graph's nodes, which both respect its edges and otherwise disagree as far as they can. Two
// nodes that they put differently surely run side by side. In a graph of forks and joins, those are all that
// do. Tests run this on the host.
#pragma once

#include <array>
#include <cstdint>
#include <queue>
#include <vector>

namespace warpmend::wire {

/// For each node, those that it waits for.
using Predecessors = std::vector<std::vector<std::uint32_t>>;

/// Each node's place, from 1, in an order that always takes the ready node with the highest `rank(node, nodes
/// taken when it became ready)`.
template <typename Rank>
std::vector<std::uint32_t> places_by(const Predecessors& graph, Rank rank) {
  Predecessors successors(graph.size());
  std::vector<std::size_t> waiting_for(graph.size());
  std::priority_queue<std::pair<std::uint32_t, std::uint32_t>> ready;
  for (std::uint32_t node = 0; node < graph.size(); ++node) {
    for (const auto earlier : graph[node]) successors[earlier].push_back(node);
    waiting_for[node] = graph[node].size();
    if (graph[node].empty()) ready.emplace(rank(node, 0), node);
  }
  std::vector<std::uint32_t> places(graph.size());
  for (std::uint32_t taken = 1; !ready.empty(); ++taken) {
    const auto node = ready.top().second;
    ready.pop();
    places[node] = taken;
    for (const auto later : successors[node]) {
      if (--waiting_for[later] == 0) ready.emplace(rank(later, taken), later);
    }
  }
  return places;
}

inline std::array<std::vector<std::uint32_t>, 2> opposite_orders(const Predecessors& graph) {
  const auto against = [&](const std::vector<std::uint32_t>& other) {
    return places_by(graph, [&](std::uint32_t node, std::uint32_t) { return other[node]; });
  };
  const auto second = against(places_by(graph, [](std::uint32_t, std::uint32_t taken) { return taken; }));
  // The first may have broken off a branch that begins with several nodes.
  return {against(second), second};
}

}  // namespace warpmend::wire
