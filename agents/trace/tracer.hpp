// The tracer stands in for libcuda.so.1: it has that name, so the loader hands it to every runtime, static
// ones too, and it depends on the real driver, so all that it does not define is found there. CUPTI would
// show the same calls, but comes only with a toolkit and serves one tool at a time.
#pragma once

#include "call_sites.hpp"
#include "graphs.hpp"
#include "kernels.hpp"
#include "repeated_launches.hpp"
#include "scanner.hpp"
#include "step_ring.hpp"
#include "tensors.hpp"

namespace warpmend::tracer {

/// Everything that the tracer knows in one process. It is never destroyed: programs call CUDA as they exit.
class Tracer {
 public:
  /// Null when warpmend is not there.
  static Tracer* get();

  explicit Tracer(Link& opened)
      : link(opened), board(opened.board()), sites(opened), kernels(opened), tensors(opened), ring(board) {}

  /// For the current context; null when there is none or it cannot be watched.
  Scanner* scanner();

  bool has_had_one_context() const { return contexts_ == 1; }

  /// Calls `use` with the memory map locked. It must not call the driver.
  template <typename Use>
  auto with_memory(Use use) {
    const std::scoped_lock lock(memory_mutex_);
    return use(memory_);
  }

  /// The driver supplies the name and text of a status of its own.
  void report_error(const char* function, Status status, const char* kernel, const char* name = nullptr,
                    const char* text = nullptr);
  /// Gives the scans under way time to end, and reports the error that stops them, if one does.
  void finish_scans();
  /// Their memory is gone.
  void contexts_ended(Handle context, int device);

  Link& link;
  wire::Board& board;
  CallSites sites;
  Kernels kernels;
  Tensors tensors;
  StepRing ring;
  Graphs graphs;
  RepeatedLaunches repeated;

 private:
  std::mutex memory_mutex_;
  MemoryMap memory_;
  std::mutex scanners_mutex_;
  std::vector<Scanner*> scanners_;
  std::atomic<std::size_t> contexts_;
};

}  // namespace warpmend::tracer
