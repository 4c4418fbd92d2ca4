// All that warpmend is told besides launches: copies, fills, frees, and what puts streams in order.
#pragma once

#include "call_sites.hpp"
#include "memory_write.hpp"

namespace warpmend::tracer {

class Tracer;

/// Streams that are the same for the driver are the same number.
std::uint64_t key_of(Handle stream);
wire::StepHeader step_in(const Tracer& tracer, wire::StepKind kind, Handle stream, std::uint32_t site = 0);

void publish_order(Tracer& tracer, wire::StepKind kind, Handle stream = nullptr, Handle event = nullptr);
void publish_release(Tracer& tracer, std::span<const Range> ranges, bool are_tensors = false);
void publish_freed_tensors(Tracer& tracer);

/// For a copy or fill that the driver has accepted.
void note_write(Tracer& tracer, const MemoryWrite& write, Handle stream, CallSites::Caller caller);
/// For one that a graph is about to make.
void note_graph_write(Tracer& tracer, const MemoryWrite& write, Handle stream, std::uint32_t site,
                      wire::GraphPlace place);

/// Holds the stream until that step of another one has ended.
void wait_for_step(Tracer& tracer, Marker step, Handle stream);

}  // namespace warpmend::tracer
