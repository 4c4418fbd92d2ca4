// What the tracer in a program, its scan kernel on the GPU, and warpmend say to each other. All three come
// from one build, so nothing here has a version.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace warpmend::wire {

using Address = std::uint64_t;

/// Names the folder with warpmend's socket, where the tracer may also leave files.
inline constexpr const char* folder_variable = "WARPMEND_TRACE";
inline constexpr const char* socket_name = "socket";
/// A link in that folder to the real driver.
inline constexpr const char* driver_link = "libwarpmend-driver.so";
/// With a number from 0, links to the CUPTI libraries to try.
inline constexpr const char* cupti_link = "libwarpmend-cupti.so.";
inline constexpr int most_cupti_links = 4;
inline constexpr std::size_t longest_message = 196608;

/// A message is one of these letters, then fields that each end with a zero byte. Numbers are decimal.
enum class Message : char {
  /// Process id and rank. Carries the Board's memory, and is answered once its settings are filled in.
  hello = 'H',
  /// Load address, first address, last address, path.
  library = 'L',
  /// Id, symbol, the GPU's architecture, the CodeKind, address and file of its code, then the offset and size
  /// of each parameter if the driver tells them. Answered with a PlanHeader and what follows that.
  kernel = 'K',
  /// Id, driver function, Python stack, whether it is in a backward pass, the Python stack of the forward
  /// operation, return addresses.
  site = 'S',
  /// Id, the path of the PyTorch module, then the function, file and line of each frame, innermost first.
  python_stack = 'P',
  /// Id, then a size and a stride for each dimension.
  shape = 'T',
  /// Driver function, status, site, launches so far, kernel symbol, then the status's name and text.
  error = 'E',
  /// What could not be watched, and the symbol of the kernel that it concerns.
  gap = 'G',
  /// Site, first offset, bytes: memory that nothing wrote was copied to the host.
  unwritten = 'U',
  /// The process has come to its exit handlers, so it did not crash.
  exiting = 'X',
};

// These gaps leave every launch's own buffers watched, so they make a run partial rather than unclear.
inline constexpr const char* shared_scan_gap =
    "which of two launches that ran side by side wrote to an allocation that both can reach";
inline constexpr const char* far_writes_gap =
    "writes far past a pointer into a pool or a large tensor, by launches with few threads";
inline constexpr const char* stored_pointers_gap =
    "writes to variables, or through pointers that the GPU itself stored, by kernels without PTX";
inline constexpr const char* refused_launches_gap =
    "launches that a CUDA 12 runtime refuses for their grid or block size, which takes a CUPTI library "
    "that the program does not use itself";

/// After such a status from the driver, every call fails in the same way.
constexpr bool ends_context(int status) {
  return status == 700 || status == 702 || status == 710 || (status >= 714 && status <= 719);
}

enum class CodeKind : std::uint8_t { none, in_library, linked_in_library, in_file };

enum class Type : std::uint8_t { unknown, f64, f32, f16, bf16, integer };

constexpr std::uint8_t bit_of(Type type) {
  return static_cast<std::uint8_t>(1U << static_cast<unsigned>(type));
}

/// A NaN in all four formats. As fp64 it is a signalling one, so that arithmetic changes it.
inline constexpr std::uint16_t poison_half = 0xfff7;
inline constexpr std::uint32_t poison_word = 0xfff7fff7;

/// How to read memory.
struct Layout {
  /// Of every `period` 32-bit words, those that hold floating-point numbers.
  std::uint32_t float_words = 1;
  std::uint8_t period = 1;
  Type type = Type::unknown;
  /// Where the type is unknown, the bits of those that the kernel's name or code mentions.
  std::uint8_t hints = 0;
  /// Whatever is stored comes from arithmetic, so it is no integer.
  bool computed = false;
};

struct Range {
  Address begin = 0;
  Address end = 0;

  bool empty() const { return begin >= end; }
  Address size() const { return empty() ? 0 : end - begin; }
  bool holds(Address address) const { return begin <= address && address < end; }
  bool covers(Range other) const { return begin <= other.begin && other.end <= end; }
  bool touches(Range other) const { return begin <= other.end && other.begin <= end; }
  bool overlaps(Range other) const { return !within(other).empty(); }
  Range within(Range other) const { return {std::max(begin, other.begin), std::min(end, other.end)}; }
  Range joined(Range other) const {
    if (empty() || other.empty()) return empty() ? other : *this;
    return {std::min(begin, other.begin), std::max(end, other.end)};
  }
};

/// One step of the arithmetic that gives a kernel's addresses. Its operands are earlier terms.
struct Term {
  enum class Kind : std::uint8_t {
    unknown,
    constant,
    /// `bits` of argument `a`, at byte `value`.
    argument,
    /// For these four, `value` is the axis.
    thread,
    block,
    block_size,
    grid_size,
    add,
    subtract,
    multiply,
    divide,
    remainder,
    bit_and,
    bit_or,
    minimum,
    maximum,
    either,
    /// `a`, if it is not negative.
    as_unsigned,
  };

  Kind kind = Kind::unknown;
  std::uint8_t bits = 64;
  std::uint16_t a = 0;
  std::uint16_t b = 0;
  std::int64_t value = 0;
};

/// A place in a kernel's parameters that may hold a pointer, or a variable that it uses.
struct Slot {
  Layout layout;
  std::uint16_t argument = 0;
  /// Bytes into the argument.
  std::uint16_t offset = 0;
  bool reads = false;
  bool writes = false;
  /// The terms for the bytes that it loads and stores; 0 when they are unknown.
  std::uint16_t loads = 0;
  std::uint16_t stores = 0;
  /// Where the kernel takes lists of tensors, its place in its list.
  std::uint16_t list_entry = 0;
  /// Only a test for the array's end can keep the first thread from that access, and it is not atomic.
  bool surely_loads = false;
  bool surely_stores = false;
  /// It surely loads, or adds atomically, before it stores anything.
  bool needs_contents = false;
  /// Nothing shows whether it reads or writes.
  bool is_guess = false;
  /// From --type.
  bool is_chosen = false;
  /// The terms give a whole array, which holds nothing but numbers of the layout's type.
  bool is_whole_array = false;
};

/// Arguments that are none. For a variable, `offset` is its number in the plan.
inline constexpr std::uint16_t variable_argument = 0xffff;
inline constexpr std::uint16_t indirect_argument = 0xfffe;

struct Parameter {
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
  /// A number that is part of the launch's input, unlike a structure with its padding.
  bool is_scalar = false;
};

/// A table in a kernel's first argument that has each block's entry in its lists of tensors. Entries past the
/// last block's are not used.
struct ListEnd {
  std::uint32_t offset = 0;
  /// 0 for a kernel without one.
  std::uint32_t blocks = 0;
  std::uint8_t entry_bytes = 0;
};

/// Followed by the parameters, the slots, the terms, and the variables' names, each ending with a zero byte.
struct PlanHeader {
  std::uint32_t parameters = 0;
  std::uint32_t slots = 0;
  std::uint32_t terms = 0;
  bool watched = false;
  /// It may change memory that no slot leads to.
  bool writes_elsewhere = false;
  /// It may use any pointer that is stored in its buffers.
  bool follows_pointers = false;
  /// Its first argument is the number of elements that it takes of each tensor.
  bool counts_elements = false;
  /// It copies tensors, perhaps to another type.
  bool only_copies = false;
  /// It may wait for other GPUs.
  bool is_collective = false;
  ListEnd list_end;
};

/// A place and its type in one number, so that one atomic keeps the first: the greater, the earlier. 0 is
/// none.
using Place = std::uint64_t;

constexpr Place place_of(std::uint64_t buffer, Address address, Type type) {
  return ~(buffer << 56U | address << 4U | static_cast<std::uint64_t>(type));
}
constexpr std::size_t buffer_of(Place place) { return ~place >> 56U; }
constexpr Address address_of(Place place) { return ~place << 8U >> 12U; }
constexpr Type type_of(Place place) { return static_cast<Type>(~place & 15U); }

/// What scans found. `doubtful` is a NaN only if the memory holds floating-point numbers, which nothing
/// shows.
enum Sighting : std::uint8_t { new_nan, new_infinity, doubtful, from_host, sighting_kinds };

/// The bits of Contents::seen.
namespace seen {
/// These two err towards yes, and count what was there before.
inline constexpr std::uint32_t nan = 1;
inline constexpr std::uint32_t infinity = 2;
inline constexpr std::uint32_t positive_infinity = 4;
/// Before the launch.
inline constexpr std::uint32_t infinity_from_host = 8;
inline constexpr std::uint32_t poison = 16;
}  // namespace seen

/// What the scans found in one buffer. All zero for finite numbers.
struct Contents {
  /// By `new_nan` and `new_infinity`. In a whole array, every one counts as new.
  std::array<Place, 2> first{};
  /// The words that may not be finite lie from `~lowest` up to `highest`.
  Address lowest = 0;
  Address highest = 0;
  std::uint32_t seen = 0;
  /// The bits of the largest finite magnitude as fp32, where that was asked for.
  std::uint32_t largest = 0;

  Range extent() const { return highest == 0 ? Range{} : Range{~lowest, highest}; }
};

/// Memory that a launch can reach through one pointer.
struct Buffer {
  /// The pointer, and the end of its tensor or allocation, or the next pointer that is written.
  Address begin = 0;
  Address end = 0;
  Address allocation = 0;
  /// The parts that the launch may read, and that were scanned behind it.
  Range read;
  Range written;
  std::uint64_t digest_before = 0;
  std::uint64_t digest = 0;
  Contents contents;
  Slot slot;
  /// The call that copied it in, when this launch is the first to get it.
  std::uint32_t copy_site = 0;
  /// For a tensor, which `allocation` is then the start of; otherwise 0.
  std::uint32_t shape = 0;
  /// The allocation holds several arrays, so `end` may lie far past this one's.
  bool pooled = false;
  bool host_visible = false;
  /// It is known to be one array of one type, so its scan needs no marks.
  bool is_whole_array = false;
  /// A tensor that nothing has been given before.
  bool is_new = false;
  /// One that only this operation has been given.
  bool is_young = false;
  /// The first byte of that part is really accessed, and not atomically.
  bool surely_read = false;
  bool surely_written = false;
};

inline constexpr std::size_t buffers_per_step = 16;

enum class StepKind : std::uint8_t {
  launch,
  /// For these, the first buffer is the target and the second the source. The host's side is empty.
  copy,
  copy_from_host,
  copy_to_host,
  fill,
  /// Its buffers were freed. Those that are whole arrays went back to a framework's pool.
  release,
  record_event,
  wait_for_event,
  /// The host has seen the end of the stream's work, of the event, or of everything.
  stream_ended,
  event_ended,
  all_ended,
};

/// Where a node stands in the two orders of graph_places.hpp.
struct GraphPlace {
  /// 0 outside a graph, and in one whose edges are not all its order.
  std::uint32_t replay = 0;
  std::uint32_t first = 0;
  std::uint32_t second = 0;

  bool is_beside(GraphPlace other) const {
    return replay != 0 && replay == other.replay && (first < other.first) != (second < other.second);
  }
};

/// Something that the program asked of the GPU. A launch with more buffers than fit has several parts.
struct StepHeader {
  /// Its number, or that of the next launch.
  std::uint64_t launch = 0;
  std::uint64_t stream = 0;
  std::uint32_t kernel = 0;
  std::uint32_t site = 0;
  std::array<std::uint32_t, 3> grid{};
  std::array<std::uint32_t, 3> block{};
  std::uint32_t shared_bytes = 0;
  /// The first 32-bit argument, which is often a length.
  std::uint32_t first_number = 0;
  GraphPlace graph_place;
  std::uint16_t part = 0;
  bool is_last_part = true;
  StepKind kind = StepKind::launch;
  std::uint8_t buffer_count = 0;
  bool in_graph = false;
  bool failed = false;
  /// Its stream and the legacy stream wait for each other.
  bool is_blocking = false;
  /// Its scans had something to tell, and the GPU has counted that.
  bool was_counted = false;
  std::uint64_t event = 0;
  /// The same for all that one operation of a framework asks for.
  std::uint64_t operation = 0;
  /// Of the scalar arguments.
  std::uint64_t argument_digest = 0;
  /// The first of each kind, in any buffer.
  std::array<Place, sighting_kinds> found{};
  /// The start of the arguments, as the kernel gets them.
  std::array<char, 256> arguments{};
};

struct Step : StepHeader {
  std::array<Buffer, buffers_per_step> buffers;
};

inline constexpr std::uint64_t no_launch = ~std::uint64_t{0};

struct Settings {
  std::uint64_t from = 0;
  std::uint64_t every = 1;
  /// Launches whose buffers are to be sent to warpmend.
  std::uint64_t copy_before = no_launch;
  std::uint64_t copy_after = no_launch;
  /// For all buffers of a step together.
  std::uint64_t copy_limit = 0;
  bool poison = false;
  bool digests = false;
  bool magnitudes = false;
  /// Cleared once there is nothing more to learn.
  bool look_for_nans = true;
};

/// Buffers leave the GPU through this window: the scan kernel raises `offered` and waits for `taken`.
struct Transfer {
  std::uint32_t offered;
  std::uint32_t taken;
  /// By the scan that is using the window.
  std::uint32_t claimed;
  std::uint32_t slot;
  std::uint32_t buffer;
  std::uint32_t before_launch;
  /// With none, the scan asks how many bytes of its step's buffers are `wanted`.
  std::uint32_t words;
  std::uint64_t wanted;
  alignas(256) std::array<std::uint32_t, 1U << 20U> data;
};

inline constexpr std::size_t step_slots = 16384;
/// The stream stands still until warpmend answers, so each call site asks only so often about NaNs, and as
/// often about infinities.
inline constexpr std::uint8_t most_questions = 3;

/// Memory that a process, its GPUs and warpmend all see. It outlives a crash of the process.
struct Board {
  Settings settings;
  /// How many steps had been counted when warpmend last knew all memory to be finite. While the GPU's own
  /// count is no higher, that still holds, and a kernel that only copies needs no scan.
  std::uint32_t count_when_finite;
  /// The tracer writes these three at each launch, so they have a cache line to themselves.
  alignas(128) std::uint64_t launches;
  std::uint64_t watched_launches;
  std::array<char, 48> last_call;
  /// The tracer puts a step's sequence number here, and warpmend clears it once it has read the step.
  alignas(256) std::array<std::uint32_t, step_slots> queued;
  /// The GPU repeats that number here when the launch and its scans have ended.
  std::array<std::uint32_t, step_slots> done;
  std::array<Step, step_slots> steps;
  std::array<std::array<std::uint8_t, 2>, 65536> questions;
  Transfer transfer;
};

}  // namespace warpmend::wire
