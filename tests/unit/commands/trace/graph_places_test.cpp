#include "agents/trace/graph_places.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "agents/trace/protocol.hpp"

namespace warpmend {
namespace {

using GraphEnds = std::vector<std::uint32_t>;

/// Adds a random nest of forks and joins behind `after`, and returns its last nodes.
GraphEnds add_forks(wire::Predecessors& graph, const GraphEnds& after, int depth, std::mt19937& random) {
  if (depth == 0 || random() % 5 == 0) {
    graph.push_back(after);
    return {static_cast<std::uint32_t>(graph.size() - 1)};
  }
  auto first = add_forks(graph, after, depth - 1, random);
  if (random() % 2 == 0) return add_forks(graph, first, depth - 1, random);
  for (const auto node : add_forks(graph, after, depth - 1, random)) first.push_back(node);
  return first;
}

struct PairCounts {
  int wrongly_beside = 0;
  int missed = 0;
};

PairCounts compare_with_paths(const wire::Predecessors& graph) {
  const auto [first, second] = wire::opposite_orders(graph);
  std::vector<std::set<std::uint32_t>> ancestors(graph.size());
  PairCounts counts;
  for (std::uint32_t node = 0; node < graph.size(); ++node) {
    for (const auto earlier : graph[node]) {
      ancestors[node].insert(earlier);
      ancestors[node].insert(ancestors[earlier].begin(), ancestors[earlier].end());
    }
    for (std::uint32_t other = 0; other < node; ++other) {
      const bool is_beside =
          wire::GraphPlace{1, first[node], second[node]}.is_beside({1, first[other], second[other]});
      if (is_beside == ancestors[node].contains(other)) ++(is_beside ? counts.wrongly_beside : counts.missed);
    }
  }
  return counts;
}

TEST(GraphPlaces, TellExactlyWhatRunsSideBySideAmongForksAndJoins) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    wire::Predecessors graph;
    add_forks(graph, {}, 6, random);
    const auto counts = compare_with_paths(graph);
    ASSERT_EQ(std::pair(counts.wrongly_beside, counts.missed), std::pair(0, 0)) << seed;
  }
}

TEST(GraphPlaces, NeverSetANodeBesideOneThatItWaitsFor) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    wire::Predecessors graph(30);
    for (std::uint32_t node = 1; node < graph.size(); ++node) {
      for (auto edges = random() % 3; edges != 0; --edges)
        graph[node].push_back(static_cast<std::uint32_t>(random() % node));
    }
    ASSERT_EQ(compare_with_paths(graph).wrongly_beside, 0) << seed;
  }
}

}  // namespace
}  // namespace warpmend
