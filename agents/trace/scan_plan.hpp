// What to scan before and after a launch. This makes no call to the driver.
#pragma once

#include <span>
#include <vector>

#include "memory_map.hpp"
#include "scan_job.hpp"

namespace warpmend::tracer {

/// A block of a framework's pool. Its range is empty for memory that is none.
struct Tensor {
  Range range;
  /// Unknown for a workspace, and for storage that was not made as a tensor.
  wire::Type type = wire::Type::unknown;
  std::uint8_t element_bytes = 0;
  std::uint32_t shape = 0;
  /// Nothing has been given it before.
  bool is_new = false;
  /// Only the current operation has.
  bool is_young = false;
};

inline constexpr Range anywhere{0, ~wire::Address{0}};

struct Pointer {
  wire::Address address;
  wire::Slot slot;
  /// What the kernel's code shows of its reach.
  Range loads = anywhere;
  Range stores = anywhere;
  Tensor tensor;
};

struct Scan {
  Range range;
  wire::Look look;
  /// Its place in ScanPlan::buffers.
  std::size_t buffer;
  wire::Layout layout;
};

struct ScanPlan {
  std::vector<wire::Buffer> buffers;
  /// One for each buffer.
  std::vector<Pointer> pointers;
  std::vector<Scan> before;
  std::vector<Scan> after;
  /// The latest scans of the same memory on other streams.
  std::vector<Marker> beside;
  bool reaches_other_gpu = false;
  bool too_many_allocations = false;
  bool was_cut_short = false;
  /// What the launch writes is finite if what it reads is.
  bool keeps_finite = false;

  /// The lists keep their memory.
  void clear();
};

struct ScanRequest {
  std::span<const Pointer> pointers;
  wire::PlanHeader kernel;
  std::uint64_t threads = 0;
  /// Of each tensor; 0 when the kernel does not say.
  std::uint64_t elements = 0;
  int device = 0;
  /// Scans of one lane run one after another. A stream is a lane, and so is each branch of a graph.
  std::uint64_t lane = 0;
  wire::Settings settings;
};

/// Replaces `plan`, and updates `memory` as if the scans had run.
void plan_scans(const ScanRequest& request, MemoryMap& memory, ScanPlan& plan);

}  // namespace warpmend::tracer
