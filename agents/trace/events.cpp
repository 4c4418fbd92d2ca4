#include "events.hpp"

#include <pthread.h>

#include "tracer.hpp"

namespace warpmend::tracer {
namespace {

using wire::StepKind;

/// Larger copies hold data, and are not searched for pointers.
constexpr std::size_t largest_searched_copy = 64 << 10;

struct Transfer {
  StepKind kind = StepKind::copy;
  /// The target and the source.
  std::array<wire::Buffer, 2> buffers;
  bool is_pageable = false;
};

Transfer transfer_of(const MemoryWrite& write, MemoryMap& memory) {
  const auto* target = memory.find(write.target.begin);
  const auto* source = memory.find(write.source);
  const auto is_host = [](const Allocation* side) { return !side || side->kind == MemoryKind::pinned; };
  Transfer transfer{.is_pageable = !target || !source};
  if (write.source == 0) {
    transfer.kind = StepKind::fill;
  } else if (is_host(source)) {
    transfer.kind = StepKind::copy_from_host;
  } else if (is_host(target)) {
    transfer.kind = StepKind::copy_to_host;
  }
  const Range read{write.source, write.source + write.source_bytes};
  if (target) {
    // Between the rows it writes nothing, so warpmend must not take that for overwritten.
    transfer.buffers[0] = {.begin = write.target.begin,
                           .end = write.target.end,
                           .allocation = target->range.begin,
                           .written = write.target,
                           .is_whole_array = !write.has_gaps,
                           .surely_written = true};
  }
  if (source) transfer.buffers[1] = {.begin = read.begin, .end = read.end, .read = read, .surely_read = true};
  return transfer;
}

/// A tensor's type is known, so there is no need to wait for the first kernel that gets it.
void scan_arrival(Tracer& tracer, Scanner& scanner, const wire::StepHeader& step, const Transfer& transfer,
                  Handle stream) {
  const auto& target = transfer.buffers[0];
  const Scan scan{
      {target.begin / 4 * 4, (target.end + 3) / 4 * 4}, wire::Look::whole_array, 0, target.slot.layout};
  const std::scoped_lock planning(scanner.mutex());
  std::vector<wire::Job> jobs;
  scanner.add_jobs({&scan, 1}, transfer.buffers, 0, jobs);
  const auto marker = tracer.ring.publish(step, transfer.buffers);
  jobs.back().ends_step = true;
  for (auto& job : jobs) {
    scanner.assign(job, marker, step.site);
    if (scanner.launch(job, stream) != success && job.ends_step) tracer.ring.abandon(marker);
  }
}

bool is_host_memory(Address address) {
  constexpr int memory_type = 2;  // CUpointer_attribute
  constexpr unsigned host = 1;
  unsigned type = host;
  return cu::pointer_attribute(&type, memory_type, address) != success || type == host;
}

}  // namespace

std::uint64_t key_of(Handle stream) {
  return number_of(stream) == per_thread_stream ? pthread_self() : number_of(stream);
}

wire::StepHeader step_in(const Tracer& tracer, StepKind kind, Handle stream, std::uint32_t site) {
  unsigned flags = 0;
  if (number_of(stream) > per_thread_stream) cu::stream_flags(stream, &flags);
  return {.launch = load_shared(tracer.board.launches),
          .stream = key_of(stream),
          .site = site,
          .kind = kind,
          .is_blocking = (flags & non_blocking) == 0};
}

void publish_order(Tracer& tracer, StepKind kind, Handle stream, Handle event) {
  auto step = step_in(tracer, kind, stream);
  step.event = number_of(event);
  tracer.ring.publish_ended(step);
}

void publish_release(Tracer& tracer, std::span<const Range> ranges, bool are_tensors) {
  std::vector<wire::Buffer> buffers;
  buffers.reserve(std::min(ranges.size(), wire::buffers_per_step));
  for (const auto& range : ranges) {
    buffers.push_back({.begin = range.begin, .end = range.end, .is_whole_array = are_tensors});
    if (buffers.size() != wire::buffers_per_step && &range != &ranges.back()) continue;
    tracer.ring.publish_ended(step_in(tracer, StepKind::release, nullptr), buffers);
    buffers.clear();
  }
}

void publish_freed_tensors(Tracer& tracer) { publish_release(tracer, tracer.tensors.take_freed(), true); }

void note_write(Tracer& tracer, const MemoryWrite& write, Handle stream, CallSites::Caller caller) {
  if (write.target.empty()) return;
  publish_freed_tensors(tracer);
  Pointer target{write.target.begin};
  tracer.tensors.attach({&target, 1}, caller.operation);
  const auto& tensor = target.tensor;
  const bool is_typed = tensor.type != wire::Type::unknown && tensor.element_bytes != 1 && !write.has_gaps &&
                        tensor.range.covers(write.target);
  int device = 0;
  auto transfer = tracer.with_memory([&](MemoryMap& memory) {
    if (is_typed) memory.written(write.target);
    if (!is_typed) write.apply_to(memory, caller.site);
    if (const auto* allocation = memory.find(write.target.begin)) device = allocation->device;
    return transfer_of(write, memory);
  });
  const bool arrives = transfer.kind == StepKind::copy_from_host && transfer.buffers[0].begin != 0;
  if (arrives && tensor.range.empty() && !write.has_gaps && write.target.size() <= largest_searched_copy &&
      write.source_bytes == write.target.size() && is_host_memory(write.source)) {
    const std::span copied(static_cast<const char*>(handle_of(write.source)), write.source_bytes);
    tracer.with_memory([&](MemoryMap& memory) { memory.find_pointers(write.target.begin, copied); });
  }
  if (is_typed) {
    transfer.buffers[0].allocation = tensor.range.begin;
    transfer.buffers[0].shape = tensor.shape;
    transfer.buffers[0].slot.layout.type = tensor.type;
  }
  auto step = step_in(tracer, transfer.kind, stream, caller.site);
  step.operation = caller.operation;
  const auto& settings = tracer.board.settings;
  const bool is_scanned = arrives && is_typed && tensor.type != wire::Type::integer &&
                          load_shared(settings.look_for_nans) && step.launch >= settings.from;
  if (auto* scanner = is_scanned ? tracer.scanner() : nullptr; scanner && scanner->device() == device) {
    scan_arrival(tracer, *scanner, step, transfer, stream);
  } else {
    tracer.ring.publish_ended(step, transfer.buffers);
  }
  // The driver may finish such a copy before it returns.
  if (transfer.kind == StepKind::copy_to_host && transfer.is_pageable)
    publish_order(tracer, StepKind::stream_ended, stream);
}

void note_graph_write(Tracer& tracer, const MemoryWrite& write, Handle stream, std::uint32_t site,
                      wire::GraphPlace place) {
  const auto transfer = tracer.with_memory([&](MemoryMap& memory) { return transfer_of(write, memory); });
  auto step = step_in(tracer, transfer.kind, stream, site);
  step.in_graph = true;
  step.graph_place = place;
  tracer.ring.publish_ended(step, transfer.buffers);
}

void wait_for_step(Tracer& tracer, Marker step, Handle stream) {
  if (step.stream == key_of(stream) || tracer.ring.has_ended(step)) return;
  if (const auto* scanner = tracer.scanner()) scanner->wait_on_gpu(step, stream);
}

}  // namespace warpmend::tracer
