// The driver's functions that allocate and free.
#include <unistd.h>

#include "events.hpp"
#include "tracer.hpp"

namespace warpmend::tracer {
namespace {

Allocation describe(Range range, MemoryKind kind) {
  constexpr int device_ordinal = 9;  // CUpointer_attribute
  Allocation allocation{range, kind};
  cu::pointer_attribute(&allocation.device, device_ordinal, range.begin);
  return allocation;
}

void add(Tracer& tracer, Allocation allocation) {
  tracer.with_memory([&](MemoryMap& memory) { memory.add(std::move(allocation)); });
}

void poison(Tracer& tracer, Range range, int device) {
  auto* scanner = tracer.board.settings.poison ? tracer.scanner() : nullptr;
  if (scanner && scanner->device() == device) scanner->fill_now(range, wire::poison_half);
}

/// Memory that goes with its context. `is_new` when nothing has been written to it.
void add_to_context(Tracer& tracer, Range range, MemoryKind kind, bool is_new) {
  auto allocation = describe(range, kind);
  Handle context = nullptr;
  cu::current_context(&context);
  allocation.context = context;
  if (is_new) poison(tracer, range, allocation.device);
  add(tracer, std::move(allocation));
}

/// Only the tracer's marks grow with the program's memory, and they can be made again.
bool make_room(Tracer& tracer) {
  auto* scanner = load_shared(tracer.board.launches) == 0 ? nullptr : tracer.scanner();
  if (!scanner) return false;
  std::unique_lock planning(scanner->mutex());
  if (!scanner->has_marks()) return false;
  planning.unlock();
  tracer.finish_scans();
  planning.lock();
  if (tracer.ring.unfinished() != 0) return false;
  scanner->release_marks();
  tracer.with_memory([](MemoryMap& memory) { memory.forget_all(); });
  return true;
}

/// The program comes first where memory is short.
Status take_memory(Tracer& tracer, const Call& call) {
  Status status = call.unreported();
  if (status == out_of_memory && make_room(tracer)) status = call.unreported();
  return call.reported(tracer, status);
}

Status allocate(Tracer& tracer, const Call& call, const Address* address, size_t size, MemoryKind kind,
                const size_t* pitch = nullptr) {
  const Status status = take_memory(tracer, call);
  if (status == success && size != 0)
    add_to_context(tracer, {*address, *address + (size * (pitch ? *pitch : 1))}, kind, true);
  return status;
}

Status allocate_in_stream(Tracer& tracer, const Call& call, const Address* address, size_t size,
                          Handle stream) {
  const Status status = take_memory(tracer, call);
  if (status != success || size == 0 || is_captured(stream)) return status;
  add(tracer, describe({*address, *address + size}, MemoryKind::device));
  if (tracer.board.settings.poison) cu::fill(*address, wire::poison_half, size / 2, stream);
  return status;
}

Status pin(Tracer& tracer, const Call& call, void* const* host, size_t size) {
  const Status status = call(tracer);
  if (Address address = 0;
      status == success && size != 0 && cu::device_pointer(&address, *host, 0) == success) {
    add_to_context(tracer, {address, address + size}, MemoryKind::pinned, false);
  }
  return status;
}

/// Memory that another process allocated.
Status import(Tracer& tracer, const Call& call, const Address* address) {
  constexpr int range_start = 11;
  constexpr int range_size = 12;
  const Status status = call(tracer);
  Address start = 0;
  size_t size = 0;
  if (status == success && cu::pointer_attribute(&start, range_start, *address) == success &&
      cu::pointer_attribute(&size, range_size, *address) == success) {
    add_to_context(tracer, {start, start + size}, MemoryKind::device, false);
  }
  return status;
}

Status find_variable(Tracer& tracer, const Call& call, const Address* address, const size_t* size,
                     MemoryKind kind) {
  const Status status = call.unreported();
  if (status != success || !address || !size) return status;
  if (!tracer.with_memory([&](MemoryMap& memory) { return memory.find(*address) != nullptr; })) {
    add_to_context(tracer, {*address, *address + *size}, kind, false);
  }
  return status;
}

struct Access {
  int location_type;
  int device;
  int flags;
};

/// A mapping can be used only from now on, and only by the GPUs named.
Status grant_access(Tracer& tracer, const Call& call, Range range, const Access* list, size_t count) {
  constexpr int read_and_write = 3;
  const Status status = call(tracer);
  if (status != success) return status;
  auto allocation = describe(range, MemoryKind::mapped);
  for (const auto& access : std::span(list, count)) {
    if (access.device != allocation.device) continue;
    const bool known = tracer.with_memory([&](MemoryMap& memory) {
      if (access.flags != read_and_write) memory.remove(range);
      return memory.find(range.begin) != nullptr && memory.find(range.end - 1) != nullptr;
    });
    if (access.flags == read_and_write && !known) add(tracer, allocation);
  }
  return status;
}

/// Returns its last scan, which may still be reading it.
Marker remove(Tracer& tracer, Range range) {
  Marker last;
  tracer.with_memory([&](MemoryMap& memory) {
    const auto* allocation = memory.find(range.begin);
    if (allocation) last = allocation->last_scan;
    if (allocation && allocation->kind != MemoryKind::mapped) range = allocation->range;
    memory.remove(range);
    // Freeing waits for the GPU.
    memory.host_may_write();
  });
  publish_release(tracer, {&range, 1});
  return last;
}

Status release(Tracer& tracer, const Call& call, Address address) {
  remove(tracer, {address, address + 1});
  publish_order(tracer, wire::StepKind::all_ended);
  return call(tracer);
}

Status release_in_stream(Tracer& tracer, const Call& call, Address address, Handle stream) {
  if (is_captured(stream)) return call(tracer);
  const auto last = remove(tracer, {address, address + 1});
  // The scan may reach further than its kernel did, and must not read what has been unmapped.
  wait_for_step(tracer, last, stream);
  return call(tracer);
}

/// A scan reads to the end of all adjoining mappings, even if its kernel had no business with this one.
Status unmap(Tracer& tracer, const Call& call, Range range) {
  const auto last = remove(tracer, range);
  for (Status state = not_ready; !tracer.ring.has_ended(last) && (state == success || state == not_ready);
       usleep(100)) {
    state = cu::query(handle_of(legacy_stream));
  }
  return call(tracer);
}

struct IpcHandle {
  std::array<char, 64> bytes;
};

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
// clang-format off
HOOK(cuMemAlloc_v2, (Address* at, size_t size), (at, size),
    allocate(tracer, call, at, size, MemoryKind::device))
HOOK(cuMemAllocPitch_v2, (Address* at, size_t* pitch, size_t width, size_t rows, unsigned element),
    (at, pitch, width, rows, element), allocate(tracer, call, at, rows, MemoryKind::device, pitch))
HOOK(cuMemAllocManaged, (Address* at, size_t size, unsigned flags), (at, size, flags),
    allocate(tracer, call, at, size, MemoryKind::managed))
HOOKS(cuMemAllocAsync, _ptsz, (Address* at, size_t size, Handle stream), (at, size, stream),
    allocate_in_stream(tracer, call, at, size, call.stream(stream)))
HOOKS(cuMemAllocFromPoolAsync, _ptsz, (Address* at, size_t size, Handle pool, Handle stream),
    (at, size, pool, stream), allocate_in_stream(tracer, call, at, size, call.stream(stream)))
HOOK(cuMemCreate, (void* made, size_t size, const void* kind, std::uint64_t flags), (made, size, kind, flags),
    take_memory(tracer, call))
HOOK(cuMemAllocHost_v2, (void** at, size_t size), (at, size), pin(tracer, call, at, size))
HOOK(cuMemHostAlloc, (void** at, size_t size, unsigned flags), (at, size, flags), pin(tracer, call, at, size))
HOOK(cuMemHostRegister_v2, (void* at, size_t size, unsigned flags), (at, size, flags),
    pin(tracer, call, &at, size))
HOOK(cuIpcOpenMemHandle_v2, (Address* at, IpcHandle handle, unsigned flags), (at, handle, flags),
    import(tracer, call, at))
HOOK(cuMemPoolImportPointer, (Address* at, Handle pool, void* data), (at, pool, data), import(tracer, call, at))
HOOK(cuExternalMemoryGetMappedBuffer, (Address* at, Handle memory, const void* part), (at, memory, part),
    import(tracer, call, at))
HOOK(cuModuleGetGlobal_v2, (Address* at, size_t* size, Handle module, const char* name),
    (at, size, module, name), find_variable(tracer, call, at, size, MemoryKind::variable))
HOOK(cuLibraryGetGlobal, (Address* at, size_t* size, Handle library, const char* name),
    (at, size, library, name), find_variable(tracer, call, at, size, MemoryKind::variable))
HOOK(cuLibraryGetManaged, (Address* at, size_t* size, Handle library, const char* name),
    (at, size, library, name), find_variable(tracer, call, at, size, MemoryKind::managed))
HOOK(cuMemSetAccess, (Address at, size_t size, const Access* list, size_t count), (at, size, list, count),
    grant_access(tracer, call, {at, at + size}, list, count))

HOOK(cuMemFree_v2, (Address at), (at), release(tracer, call, at))
HOOK(cuMemFreeHost, (void* at), (at), release(tracer, call, number_of(at)))
HOOK(cuMemHostUnregister, (void* at), (at), release(tracer, call, number_of(at)))
HOOK(cuIpcCloseMemHandle, (Address at), (at), release(tracer, call, at))
HOOKS(cuMemFreeAsync, _ptsz, (Address at, Handle stream), (at, stream),
    release_in_stream(tracer, call, at, call.stream(stream)))
HOOK(cuMemUnmap, (Address at, size_t size), (at, size), unmap(tracer, call, {at, at + size}))
// clang-format on
// NOLINTEND(readability-identifier-naming)

}  // namespace warpmend::tracer
