// Finds races between streams, with vector clocks, and between a graph's branches. A race is named only where
// both sides are known to touch the same byte, and whatever may order work in a way that cannot be followed
// is taken to order everything.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "agents/trace/protocol.hpp"

namespace warpmend {

struct StreamAccess {
  wire::StepKind kind = wire::StepKind::launch;
  std::uint64_t launch = 0;
  std::uint32_t kernel = 0;
  std::uint32_t site = 0;
  wire::Slot slot;
  bool writes = false;
  /// Its stream, by the order in which they were first used, and its place in it.
  std::size_t stream = 0;
  std::uint64_t tick = 0;
  wire::GraphPlace graph_place;
};

struct StreamRace {
  /// In the order in which the program asked for them.
  StreamAccess earlier;
  StreamAccess later;
  std::size_t count = 1;
};

class StreamOrder {
 public:
  /// Steps must come in the order in which the program asked for them.
  void add(const wire::Step& step);
  /// One for each pair of call sites.
  const std::vector<StreamRace>& races() const { return races_; }

 private:
  /// For each stream, the last of its steps that is known to come before.
  using VectorClock = std::vector<std::uint64_t>;
  struct StreamState {
    VectorClock clock;
    bool is_blocking = false;
  };
  struct Accesses {
    std::optional<StreamAccess> write;
    /// The latest of each stream, and of each branch of a graph, since then.
    std::vector<StreamAccess> reads;
  };

  /// Nothing once there are too many.
  std::optional<std::size_t> enter(const wire::Step& step);
  void touch(wire::Address address, const StreamAccess& access);
  void check(const StreamAccess& earlier, const StreamAccess& later);
  void host_waits_for_all();

  std::map<std::uint64_t, std::size_t> numbers_;
  std::vector<StreamState> streams_;
  VectorClock host_;
  std::map<std::uint64_t, VectorClock> events_;
  /// By the first byte that they touch.
  std::map<wire::Address, Accesses> accesses_;
  std::vector<StreamRace> races_;
  bool has_too_many_streams_ = false;
};

}  // namespace warpmend
