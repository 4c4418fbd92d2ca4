// A program that does nothing but launch would take twice as long with a scan launched behind each kernel.
// But such programs mostly go round a few launches that never change, and the driver launches a graph of the
// kernel and its scan for less than either costs alone.
#pragma once

#include "launches.hpp"
#include "step_ring.hpp"

namespace warpmend::tracer {

/// For a process's only context, whose scanner's mutex must be held.
class RepeatedLaunches {
 public:
  RepeatedLaunches(wire::Board& board, const StepRing& ring) : board_(board), ring_(ring) {}

  /// Runs the launch and its scan if they have come often enough. False if it has run neither.
  bool run(const Scanner& scanner, Handle function, const Launch& launch, const Watch& watch);

 private:
  using ArgumentBytes = decltype(wire::Step::arguments);

  /// All that a graph was made of.
  struct Recipe {
    const Kernel* kernel = nullptr;
    std::uint64_t stream = 0;
    Extent grid{};
    Extent block{};
    unsigned shared_bytes = 0;
    ArgumentBytes arguments{};
    wire::Job job;

    bool fits(const Launch& launch, const ArgumentBytes& given, const wire::Job& scan) const;
  };

  struct Candidate {
    std::uint64_t hash = 0;
    std::uint64_t last_seen = 0;
    std::uint64_t times = 0;
    Handle executable = nullptr;
    std::uint32_t tickets_given = 0;
  };

  /// A new one takes the place of that which was seen longest ago.
  std::size_t candidate_for(std::uint64_t hash);
  bool ticket_is_spent(std::size_t index, std::uint32_t number) const;
  Handle make_graph(const Scanner& scanner, Handle function, const Launch& launch, const wire::Job& job);

  wire::Board& board_;
  const StepRing& ring_;
  /// Each has the ticket ring and the recipe of the same index.
  std::array<Candidate, wire::ticket_rings> candidates_;
  std::array<Recipe, wire::ticket_rings> recipes_;
  std::uint64_t clock_ = 0;
  Handle capturing_stream_ = nullptr;
};

}  // namespace warpmend::tracer
