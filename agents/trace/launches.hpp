// Watching one launch, whether the program makes it or a graph does.
#pragma once

#include "scanner.hpp"

namespace warpmend::tracer {

class Tracer;

struct Launch {
  const Kernel* kernel = nullptr;
  Arguments arguments;
  Extent grid{};
  Extent block{};
  unsigned shared_bytes = 0;
  Handle stream = nullptr;
  std::uint32_t site = 0;
  std::uint64_t operation = 0;
  std::span<const Pointer> pointers;
  bool in_graph = false;
  /// Launches of one branch of that graph run one after another.
  std::uint32_t branch = 0;
  wire::GraphPlace graph_place;
};

/// The kernel, with its variables entered in the memory map.
const Kernel* kernel_in(Tracer& tracer, const Scanner& scanner, Handle function);

/// Numbers the launch, puts its steps on the Board and replaces `watch`. The scanner's mutex must be held.
void start_watch(Tracer& tracer, Scanner& scanner, const Launch& launch, Watch& watch);
/// The jobs that `start_watch` could come to, with `memory` in place of the real map and nothing published.
Watch rehearse_watch(const Tracer& tracer, Scanner& scanner, const Launch& launch, MemoryMap& memory);
/// Call once its jobs are queued, so that the memory is not unmapped under them.
void note_queued(Tracer& tracer, const Watch& watch);
/// For a launch that the driver refused.
void cancel_watch(Tracer& tracer, const Watch& watch);

}  // namespace warpmend::tracer
