// What a graph's nodes do, and the scan nodes that go between them.
#pragma once

#include <vector>

#include "launches.hpp"
#include "memory_write.hpp"

namespace warpmend::tracer {

struct GraphNode {
  /// An `ordering` node waits for something outside the graph, or signals to it.
  enum class Kind : std::uint8_t { other, child, ordering, kernel, write, unknown_write, allocation };

  /// All that an update of the graph can change.
  struct Work {
    Kind kind = Kind::other;
    /// What it writes or allocates.
    MemoryWrite write;
    const Kernel* kernel = nullptr;
    Text arguments;
    Extent grid{};
    Extent block{};
    unsigned shared_bytes = 0;
    /// With the tensors that they were in when the launch was captured.
    std::vector<Pointer> pointers;
    /// Where it was captured; 0 if it was not.
    std::uint32_t site = 0;
    std::uint64_t operation = 0;

    bool is_same(const Work& other) const;
  };

  Handle node = nullptr;
  Work work;
  bool enabled = true;
  /// Kernels may change its parameters, so the graph cannot have a twin.
  bool is_updated_by_gpu = false;
  /// As in Launch.
  std::uint32_t branch = 0;
  /// In the graph's latest replay.
  wire::GraphPlace place;
  /// The same node in the graph's twin.
  Handle twin = nullptr;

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

/// Each after those that it depends on, and each child graph's nodes after the node that holds it.
GraphNodes read_nodes(Tracer& tracer, const Scanner& scanner, Handle graph);
/// The same with their places, which no update of the graph changes.
GraphNodes read_placed_nodes(Tracer& tracer, const Scanner& scanner, Handle graph);

/// Decides how many scan nodes each kernel gets. Returns their number in all.
std::size_t reserve_scans(Tracer& tracer, Scanner& scanner, GraphNodes& nodes);

/// Puts scan nodes before and behind a graph's kernels. Its branches stay as free as they were.
class WovenScans {
 public:
  /// `nodes` are those of `graph`, or of one with the same shape.
  WovenScans(const Scanner& scanner, Handle graph, std::span<const GraphNode> nodes, Address jobs);

  bool complete() const { return complete_; }
  /// False when the driver keeps them, as it does in a graph that allocates.
  bool remove();

 private:
  void weave(Handle graph);
  void add_edge(Handle graph, Handle from, Handle to);
  Handle add_chain(Handle graph, std::vector<Handle> after, const std::vector<unsigned>& blocks,
                   std::size_t first_job);

  const Scanner& scanner_;
  std::span<const GraphNode> rest_;
  Address jobs_;
  std::vector<Handle> added_;
  bool complete_ = true;
};

}  // namespace warpmend::tracer
