// What the tracer in a program, its scan kernel on the GPU, and warpmend say to each other. All three come
// from one build, so nothing here has a version.
#pragma once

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
inline constexpr std::size_t longest_message = 131072;

/// A message is one of these letters, then fields that each end with a zero byte. Numbers are decimal.
enum class Message : char {
  /// Process id. Carries the Board's memory, and is answered once its settings are filled in.
  hello = 'H',
  /// Load address, first address, last address, path.
  library = 'L',
  /// Id, symbol, the GPU's architecture, the CodeKind, address and file of its code, then the offset and size
  /// of each parameter if the driver tells them. Answered with a PlanHeader and what follows that.
  kernel = 'K',
  /// Id, driver function, return addresses.
  site = 'S',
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
inline constexpr const char* ordered_streams_gap =
    "races between streams that write to one allocation, or between a graph's branches, which were put in "
    "order";
inline constexpr const char* stored_pointers_gap =
    "writes to variables, or through pointers kept in memory, by kernels without PTX";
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

/// A place in a kernel's parameters that may hold a pointer, or a variable that it uses.
struct Slot {
  Layout layout;
  std::uint16_t argument = 0;
  /// Bytes into the argument.
  std::uint16_t offset = 0;
  bool reads = false;
  bool writes = false;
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

/// Followed by the parameters, the slots, and the variables' names, each ending with a zero byte.
struct PlanHeader {
  std::uint32_t parameters = 0;
  std::uint32_t slots = 0;
  bool watched = false;
  /// It may change memory that no slot leads to.
  bool writes_elsewhere = false;
};

/// Memory that a launch can reach: from a pointer to the end of its allocation, or to the next one written.
struct Buffer {
  Address begin = 0;
  Address end = 0;
  Address allocation = 0;
  std::uint64_t digest = 0;
  Slot slot;
  /// The call that copied it in, when this launch is the first to get it.
  std::uint32_t copy_site = 0;
  /// The allocation holds several arrays, so `end` may lie far past this one's.
  bool pooled = false;
  bool host_visible = false;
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
enum Sighting : std::uint8_t { new_nan, doubtful, new_infinity, from_host, sighting_kinds };

inline constexpr std::size_t buffers_per_step = 16;

/// A launch, or one part of a launch with more buffers than fit.
struct Step {
  std::uint64_t launch = 0;
  std::uint64_t stream = 0;
  std::uint32_t kernel = 0;
  std::uint32_t site = 0;
  std::array<std::uint32_t, 3> grid{};
  std::array<std::uint32_t, 3> block{};
  /// The first 32-bit argument, which is often a length.
  std::uint32_t first_number = 0;
  std::uint16_t part = 0;
  std::uint8_t buffer_count = 0;
  bool in_graph = false;
  bool failed = false;
  /// Of the scalar arguments and all buffers, before the launch.
  std::uint64_t input_digest = 0;
  std::array<Place, sighting_kinds> found{};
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
  /// Cleared once there is a NaN to report.
  bool look_for_nans = true;
};

/// Buffers leave the GPU through this window: the scan kernel raises `offered` and waits for `taken`.
struct Transfer {
  std::uint32_t offered;
  std::uint32_t taken;
  /// Only the first NaN sends its buffers.
  std::uint32_t claimed;
  std::uint32_t slot;
  std::uint32_t buffer;
  std::uint32_t before_launch;
  std::uint32_t words;
  alignas(256) std::array<std::uint32_t, 1U << 20U> data;
};

inline constexpr std::size_t step_slots = 16384;

/// Memory that a process, its GPUs and warpmend all see. It outlives a crash of the process.
struct Board {
  Settings settings;
  std::uint64_t launches;
  std::uint64_t watched_launches;
  std::array<char, 48> last_call;
  /// The tracer puts a step's sequence number here, and warpmend clears it once it has read the step.
  alignas(256) std::array<std::uint32_t, step_slots> queued;
  /// The GPU repeats that number here when the launch and its scans have ended.
  std::array<std::uint32_t, step_slots> done;
  std::array<Step, step_slots> steps;
  Transfer transfer;
};

}  // namespace warpmend::wire
