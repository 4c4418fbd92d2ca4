// The blocks that a framework's allocator has handed out of its pool.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "link.hpp"
#include "scan_plan.hpp"

namespace warpmend::tracer {

/// Safe to use from several threads. It never calls the driver, as allocators hold their lock meanwhile.
class Tensors {
 public:
  explicit Tensors(Link& link) : link_(link) {}

  void allocated(Range block);
  /// `strides` is empty for a contiguous one.
  Range describe(wire::Address begin, wire::Type type, std::uint8_t element_bytes,
                 std::span<const std::int64_t> sizes, std::span<const std::int64_t> strides);
  void freed(wire::Address begin, bool at_exit);

  /// Gives each pointer its tensor, and notes that `operation` uses it.
  void attach(std::span<Pointer> pointers, std::uint64_t operation);
  /// Those that were freed since the last call.
  std::vector<Range> take_freed();

 private:
  struct Block {
    Tensor tensor;
    /// 0 until it is used.
    std::uint64_t first_operation = 0;
  };

  std::uint32_t shape_id(std::span<const std::int64_t> sizes, std::span<const std::int64_t> strides);

  Link& link_;
  std::atomic<bool> has_had_any_;
  std::mutex mutex_;
  std::map<wire::Address, Block> by_start_;
  std::map<std::uint64_t, std::uint32_t> shapes_;
  std::vector<Range> freed_;
  /// By the current call of `attach`.
  std::vector<Block*> first_used_;
};

}  // namespace warpmend::tracer
