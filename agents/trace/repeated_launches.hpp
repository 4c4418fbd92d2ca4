// A program that does nothing but launch would take twice as long with a scan launched behind each kernel.
// But such programs go round a few kernels, and the driver takes less time to give a graph of a kernel and
// its scan new arguments and launch that, than to launch either alone.
#pragma once

#include "launches.hpp"

namespace warpmend::tracer {

/// For a process's only context, whose scanner's mutex must be held.
class RepeatedLaunches {
 public:
  /// Runs the launch and its scan if their like has come often enough. False if it has run neither.
  bool run(const Scanner& scanner, Handle function, const Launch& launch, const Watch& watch);

 private:
  /// All but the arguments. A graph's replays wait for each other, so each stream has its own.
  struct Likeness {
    const Kernel* kernel = nullptr;
    std::uint64_t stream = 0;
    Extent grid{};
    Extent block{};
    unsigned shared_bytes = 0;

    bool operator==(const Likeness&) const = default;
  };

  struct Candidate {
    Likeness likeness;
    std::uint64_t last_seen = 0;
    std::uint64_t times = 0;
  };

  struct PairGraph {
    Handle graph = nullptr;
    Handle executable = nullptr;
    Handle kernel_node = nullptr;
    Handle scan_node = nullptr;
    KernelNode parameters{};

    /// `executable` stays null if the driver refuses.
    void make(const Scanner& scanner, const KernelNode& kernel);
    void destroy();
  };

  /// A new one takes the place of that which was seen longest ago.
  std::size_t count(const Likeness& likeness);

  /// A loop with more kernels than this spends its time elsewhere.
  static constexpr std::size_t most_candidates = 16;
  std::array<Candidate, most_candidates> candidates_;
  /// Apart from them, since each launch looks through all candidates.
  std::array<PairGraph, most_candidates> graphs_;
  std::uint64_t clock_ = 0;
};

}  // namespace warpmend::tracer
