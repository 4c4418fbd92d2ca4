// What a graph's nodes do, and the scan nodes that go between them.
#pragma once

#include <vector>

#include "launches.hpp"
#include "memory_write.hpp"

namespace warpmend::tracer {

struct GraphNode {
  enum class Kind : std::uint8_t { other, kernel, write, unknown_write, allocation };

  Handle node = nullptr;
  Kind kind = Kind::other;
  bool enabled = true;
  /// What it writes or allocates.
  MemoryWrite write;
  const Kernel* kernel = nullptr;
  Text arguments;
  Extent grid{};
  Extent block{};

  /// The size of each of its scan nodes, and where their jobs start among the graph's.
  std::vector<unsigned> blocks_before;
  std::vector<unsigned> blocks_after;
  std::size_t first_job = 0;

  void set_kernel(Tracer& tracer, const Scanner& scanner, const KernelNode& parameters);
  Launch launch(Handle stream, std::uint32_t site) const;
  /// For any node but a kernel.
  void apply_to(MemoryMap& memory, const Scanner& scanner, std::uint32_t site) const;
};

using GraphNodes = std::vector<GraphNode>;

/// In the order in which they will run, each child graph's nodes after the node that holds it.
GraphNodes read_nodes(Tracer& tracer, const Scanner& scanner, Handle graph);

/// Decides how many scan nodes each kernel gets. Returns their number in all.
std::size_t reserve_scans(Tracer& tracer, Scanner& scanner, GraphNodes& nodes);

/// Scan nodes, for as long as this lives. They also put the graph's branches in one sequence.
class WovenScans {
 public:
  /// `nodes` are those of `graph`, or of one with the same shape.
  WovenScans(const Scanner& scanner, Handle graph, std::span<const GraphNode> nodes, Address jobs);
  WovenScans(const WovenScans&) = delete;
  ~WovenScans() { remove(); }

  bool complete() const { return complete_; }
  bool joins_branches() const { return joins_branches_; }
  /// False when the driver keeps them, as it does in a graph that allocates.
  bool remove();

 private:
  void weave(Handle graph);
  Handle add_chain(Handle graph, std::vector<Handle> after, const std::vector<unsigned>& blocks,
                   std::size_t first_job);

  const Scanner& scanner_;
  std::span<const GraphNode> rest_;
  Address jobs_;
  std::vector<Handle> added_;
  bool complete_ = true;
  bool joins_branches_ = false;
};

}  // namespace warpmend::tracer
