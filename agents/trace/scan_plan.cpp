#include "scan_plan.hpp"

#include <algorithm>

namespace warpmend::tracer {
namespace {

using wire::Buffer;
using wire::Look;
using wire::Type;

constexpr std::size_t most_allocations_for_indirect_writes = 256;
/// Where nothing else bounds a scan of a pool, or of a tensor that is older than the operation.
constexpr wire::Address bytes_for_a_thread = 4096;
constexpr wire::Address least_of_a_pool = 4 << 20;
constexpr wire::Address least_of_a_tensor = 64 << 20;
/// Scanning it costs no more than the scan's launch.
constexpr wire::Address small_tensor = 256 << 10;
constexpr wire::Address largest_pointer_table = 64 << 10;

Range words_of(Range range) { return {range.begin / 4 * 4, (range.end + 3) / 4 * 4}; }
bool is_bounded(Range reach) { return reach.end != anywhere.end; }
bool holds_floats(Type type) { return type != Type::unknown && type != Type::integer; }

/// Whether it is scanned where it is written, and no conversion from or to it overflows in practice.
bool is_copied_safely(const Pointer& pointer) {
  const auto& tensor = pointer.tensor;
  if (tensor.range.empty()) return pointer.slot.is_guess && !pointer.slot.writes;
  return tensor.element_bytes > 1 && tensor.type != Type::f64 &&
         (tensor.type != Type::f16 || !pointer.slot.writes);
}

class Planner {
 public:
  Planner(const ScanRequest& request, MemoryMap& memory, ScanPlan& plan)
      : request_(request), settings_(request.settings), memory_(memory), plan_(plan) {}

  void plan() {
    // A workspace is no result.
    has_new_tensor_ = std::ranges::any_of(request_.pointers, [](const Pointer& pointer) {
      return pointer.tensor.is_new && pointer.tensor.type != Type::unknown;
    });
    has_tensor_ = std::ranges::any_of(
        request_.pointers, [](const Pointer& pointer) { return pointer.tensor.type != Type::unknown; });
    for (const auto& pointer : request_.pointers) {
      if (pointer.slot.argument == wire::indirect_argument) {
        add_every_allocation(pointer.slot);
      } else {
        add_buffer(pointer);
      }
    }
    if (request_.kernel.follows_pointers) add_stored_pointers();
    for (std::size_t i = 0; i < plan_.buffers.size(); ++i) set_ranges(i);
    // All questions about the state before the launch come first: buffers may share an allocation.
    for (std::size_t i = 0; i < plan_.buffers.size(); ++i)
      plan_buffer(i, *memory_.find(plan_.buffers[i].begin));
    if (request_.kernel.writes_elsewhere) memory_.forget_all();
    for (const auto& buffer : plan_.buffers) record_effect(buffer, *memory_.find(buffer.begin));
    plan_.keeps_finite = request_.kernel.only_copies && !settings_.digests && !settings_.magnitudes &&
                         !settings_.poison && std::ranges::all_of(plan_.pointers, is_copied_safely);
  }

 private:
  bool is_scanned(const Buffer& buffer) const {
    return settings_.look_for_nans && !buffer.written.empty() && buffer.slot.layout.type != Type::integer;
  }

  void adapt_to_tensor(Pointer& pointer) const {
    auto& slot = pointer.slot;
    const auto& tensor = pointer.tensor;
    // Bytes may be anything, so there the kernel knows better.
    const bool is_bytes = tensor.element_bytes == 1 && holds_floats(slot.layout.type);
    if (tensor.type != Type::unknown && !slot.is_chosen && !is_bytes) {
      slot.layout = {.type = tensor.type};
      slot.is_whole_array = true;
    }
    // An operation that makes a tensor leaves its large inputs alone.
    const bool is_input = has_new_tensor_ && !tensor.is_young;
    const bool is_workspace = has_tensor_ && tensor.type == Type::unknown;
    if (slot.is_guess && (is_input || is_workspace) && tensor.range.size() > small_tensor)
      slot.writes = false;
    if (request_.elements != 0 && tensor.element_bytes != 0) {
      const auto bytes = request_.elements * tensor.element_bytes;
      pointer.loads = pointer.stores = {pointer.address, pointer.address + bytes};
    }
  }

  void add_buffer(Pointer pointer) {
    auto* allocation = memory_.find(pointer.address);
    if (!allocation) return;
    const bool is_tensor = !pointer.tensor.range.empty();
    if (is_tensor) adapt_to_tensor(pointer);
    allocation->holds_tensors = allocation->holds_tensors || is_tensor;
    // Between tensors, it is most likely left over in a part of the arguments that is not used.
    if (allocation->holds_tensors && !is_tensor && pointer.slot.is_guess) pointer.slot.writes = false;
    if (!allocation->host_visible() && allocation->device != request_.device) {
      plan_.reaches_other_gpu = plan_.reaches_other_gpu || pointer.slot.writes;
      if (pointer.slot.writes) allocation->marked = {};
      return;
    }
    allocation->pooled = allocation->pooled || pointer.address != allocation->range.begin;
    if (!pointer.slot.reads) pointer.loads = {};
    if (!pointer.slot.writes) pointer.stores = {};
    if (const auto same = std::ranges::find(plan_.pointers, pointer.address, &Pointer::address);
        same != plan_.pointers.end()) {
      merge(*same, pointer);
      return;
    }
    const auto array = is_tensor ? pointer.tensor.range : allocation->range;
    plan_.pointers.push_back(pointer);
    plan_.buffers.push_back({.begin = pointer.address,
                             .end = array.end,
                             .allocation = array.begin,
                             .shape = pointer.tensor.shape,
                             .host_visible = allocation->host_visible()});
  }

  static void merge(Pointer& kept, const Pointer& other) {
    const auto before = kept.slot;
    if (!before.writes && other.slot.writes) kept.slot = other.slot;
    kept.slot.reads = before.reads || other.slot.reads;
    kept.slot.surely_loads =
        (!before.reads || before.surely_loads) && (!other.slot.reads || other.slot.surely_loads);
    kept.slot.surely_stores =
        (!before.writes || before.surely_stores) && (!other.slot.writes || other.slot.surely_stores);
    kept.slot.needs_contents = false;
    kept.loads = kept.loads.joined(other.loads);
    kept.stores = kept.stores.joined(other.stores);
  }

  void add_every_allocation(const wire::Slot& slot) {
    if (memory_.all().size() > most_allocations_for_indirect_writes) {
      plan_.too_many_allocations = true;
      return;
    }
    for (const auto& [end, allocation] : memory_.all()) {
      // A graph's own memory may be unmapped between its replays.
      const bool is_plain = allocation.kind != MemoryKind::pinned && allocation.kind != MemoryKind::of_graph;
      if (allocation.device != request_.device || !is_plain) continue;
      add_buffer({allocation.range.begin, slot});
    }
  }

  void add_stored_pointers() {
    // The list grows, and so leads on to the tables that tables point to.
    for (std::size_t i = 0; i < plan_.pointers.size() && i < most_allocations_for_indirect_writes; ++i) {
      const Range table{plan_.pointers[i].address, plan_.pointers[i].address + largest_pointer_table};
      const wire::Slot slot{.layout = {.hints = plan_.pointers[i].slot.layout.hints},
                            .argument = wire::indirect_argument,
                            .reads = true,
                            .writes = true,
                            .is_guess = true};
      for (const auto stored : memory_.find(table.begin)->pointers) {
        if (table.holds(stored.place)) add_buffer({stored.target, slot});
      }
    }
  }

  void set_ranges(std::size_t index) {
    auto& buffer = plan_.buffers[index];
    const auto& pointer = plan_.pointers[index];
    const auto& slot = buffer.slot = pointer.slot;
    const bool is_tensor = buffer.shape != 0;
    buffer.is_whole_array = slot.is_whole_array;
    buffer.is_new = pointer.tensor.is_new;
    buffer.is_young = pointer.tensor.is_young;
    buffer.pooled = !is_tensor && !slot.is_whole_array && memory_.find(buffer.begin)->pooled;
    // A pointer that is only read may lie inside an array that is written, so it ends only its like.
    for (const auto& other : plan_.pointers) {
      if (other.address > buffer.begin && (other.slot.writes || !slot.writes))
        buffer.end = std::min(buffer.end, other.address);
    }
    const auto reach = pointer.loads.joined(pointer.stores);
    if (is_bounded(reach) && reach.end > buffer.begin && (buffer.pooled || slot.is_whole_array))
      buffer.end = std::min(buffer.end, reach.end);
    buffer.read = pointer.loads.within({buffer.begin, buffer.end});
    buffer.written = pointer.stores.within({buffer.begin, buffer.end});
    buffer.surely_read = slot.surely_loads && buffer.read.begin == pointer.loads.begin;
    buffer.surely_written = slot.surely_stores && buffer.written.begin == pointer.stores.begin;
    if (is_tensor && buffer.begin == buffer.allocation) {
      buffer.surely_written = buffer.surely_written || (pointer.tensor.is_new && slot.writes);
      buffer.surely_read = buffer.surely_read || (!slot.is_guess && !slot.writes);
    }
    const bool is_array = is_tensor || slot.is_whole_array;
    if (is_array ? pointer.tensor.is_young : !buffer.pooled) return;
    const auto most =
        std::max(request_.threads * bytes_for_a_thread, is_array ? least_of_a_tensor : least_of_a_pool);
    // A kernel may change only a few elements of what XLA calls its result.
    if ((is_bounded(pointer.stores) && (is_tensor || !is_array)) || buffer.written.size() <= most) return;
    buffer.written.end = buffer.written.begin + most;
    plan_.was_cut_short = plan_.was_cut_short || is_scanned(buffer);
  }

  void plan_digests(std::size_t index) {
    const auto& buffer = plan_.buffers[index];
    const auto& tensor = plan_.pointers[index].tensor;
    // What a pool's workspaces and spare blocks hold is no part of a result.
    const bool is_scratch = memory_.find(buffer.begin)->holds_tensors && tensor.type == Type::unknown;
    const auto input =
        buffer.slot.is_guess && buffer.slot.writes ? buffer.written : buffer.read.joined(buffer.written);
    if (!is_scratch && (!tensor.is_new || buffer.slot.is_guess) && !input.empty())
      plan_.before.push_back({words_of(input), Look::digest_input, index, buffer.slot.layout});
    if (!is_scratch && !buffer.written.empty())
      plan_.after.push_back({words_of(buffer.written), Look::digest_output, index, buffer.slot.layout});
  }

  void plan_buffer(std::size_t index, Allocation& allocation) {
    const auto& buffer = plan_.buffers[index];
    const auto range = words_of(buffer.written);
    const auto layout = buffer.slot.layout;
    if (settings_.look_for_nans) check_copies(index, allocation);
    if (settings_.digests) plan_digests(index);
    const auto loads = plan_.pointers[index].loads;
    if (settings_.poison && buffer.slot.needs_contents && buffer.read.size() >= 4 &&
        (buffer.read.begin == loads.begin || !is_bounded(loads)))
      plan_.before.push_back(
          {words_of({buffer.read.begin, buffer.read.begin + 1}), Look::poison, index, layout});
    if (!is_scanned(buffer)) return;
    if (settings_.magnitudes && holds_floats(layout.type) && layout.period == 1)
      plan_.after.push_back({range, Look::magnitude, index, layout});
    if (buffer.is_whole_array) {
      plan_.after.push_back({range, Look::whole_array, index, layout});
      return;
    }
    if (!memory_.is_marked(allocation, range, layout.type, request_.lane)) {
      // In-place work would keep a NaN that the host put there, and so never make a new one.
      const bool host_may_have_written =
          buffer.host_visible && buffer.slot.reads && !allocation.pooled && layout.type != Type::unknown;
      if (host_may_have_written) plan_.before.push_back({range, Look::from_host, index, layout});
      plan_.before.push_back({range, Look::remember, index, layout});
    }
    plan_.after.push_back({range, Look::compare, index, layout});
    if (allocation.marked_lane != request_.lane && allocation.marked.overlaps(range))
      plan_.beside.push_back(allocation.last_scan);
  }

  /// A copy has no type until a kernel is given it.
  void check_copies(std::size_t index, Allocation& allocation) {
    auto& buffer = plan_.buffers[index];
    for (auto& copy : allocation.copies) {
      const auto part = copy.range.within({buffer.begin, buffer.end});
      const bool is_this_array = copy.range.holds(buffer.begin);
      if (part.empty() || (!is_this_array && allocation.pooled)) continue;
      auto layout = buffer.slot.layout;
      if (buffer.slot.reads && layout.type != Type::integer && !plan_.pointers[index].tensor.is_new) {
        if (!is_this_array) layout = {};
        plan_.before.push_back({words_of(part), Look::from_host, index, layout});
        buffer.copy_site = copy.site;
      }
      copy.range =
          part.end < copy.range.end ? Range{part.end, copy.range.end} : Range{copy.range.begin, part.begin};
    }
    std::erase_if(allocation.copies, [](const HostCopy& copy) { return copy.range.empty(); });
  }

  void record_effect(const Buffer& buffer, Allocation& allocation) const {
    if (is_scanned(buffer) && !buffer.is_whole_array) {
      memory_.set_marked(allocation, words_of(buffer.written), buffer.slot.layout.type, request_.lane);
    } else if (!buffer.written.empty()) {
      allocation.forget(words_of(buffer.written));
    }
  }

  const ScanRequest& request_;
  const wire::Settings& settings_;
  MemoryMap& memory_;
  ScanPlan& plan_;
  bool has_tensor_ = false;
  bool has_new_tensor_ = false;
};

}  // namespace

void ScanPlan::clear() {
  buffers.clear();
  pointers.clear();
  before.clear();
  after.clear();
  beside.clear();
  reaches_other_gpu = too_many_allocations = was_cut_short = keeps_finite = false;
}

void plan_scans(const ScanRequest& request, MemoryMap& memory, ScanPlan& plan) {
  plan.clear();
  Planner(request, memory, plan).plan();
}

}  // namespace warpmend::tracer
