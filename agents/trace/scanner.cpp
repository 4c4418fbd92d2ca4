#include "scanner.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "step_ring.hpp"

asm(".pushsection .rodata\nscan_ptx: .incbin \"" SCAN_PTX "\"\n.byte 0\n.popsection");
extern "C" __attribute__((visibility("hidden"))) const char scan_ptx;

namespace warpmend::tracer {
namespace {

/// The driver hands out memory in lots of 2 MiB.
constexpr std::size_t marks_bytes = 4 << 20;
constexpr Address window_bytes = marks_bytes / sizeof(wire::TileMarks) * wire::tile_bytes;
/// Behind the tallies lies the count of steps that had something to tell.
constexpr Address count_offset = wire::step_slots * sizeof(wire::Tally);
constexpr Address longest_piece = Address{1} << 32U;

/// From this architecture on, a kernel can be started while the one before it is still ending.
constexpr int first_to_start_early = 90;

/// What starting early needs is newer than the rest of the PTX, and so stands in a comment there.
Text scan_code_for(int arch) {
  Text code = text_of(&scan_ptx);
  const auto replace = [&](const char* old, std::string_view with) {
    std::ranges::copy(with, strstr(code.data(), old));
  };
  if (arch >= first_to_start_early) {
    replace(".version 6.0", ".version 7.8");
    replace(".target sm_50", ".target sm_90");
    replace("/*griddepcontrol.wait;*/", "  griddepcontrol.wait;  ");
  }
  return code;
}

int attribute_of(int device, int attribute) {
  int value = 0;
  cu::device_attribute(&value, attribute, device);
  return value;
}

}  // namespace

Scanner::Scanner(Link& link, std::uint64_t id) : link_(link), id_(id) {
  constexpr int multiprocessors = 16;
  constexpr int capability_major = 75;
  constexpr int capability_minor = 76;
  constexpr int resident_blocks = 3;
  cu::current_context(&context_);
  cu::current_device(&device_);
  arch_ = (attribute_of(device_, capability_major) * 10) + attribute_of(device_, capability_minor);
  most_blocks_ = std::max(attribute_of(device_, multiprocessors) * resident_blocks, 1);
  works_ = set_up();
}

bool Scanner::set_up() {
  constexpr unsigned map_to_device = 2;
  constexpr auto tally_bytes = count_offset + sizeof(std::uint32_t);
  const OutsideCapture outside;
  const auto failed = [&](const char* why) {
    link_.report_gap(why);
    return false;
  };
  Handle module = nullptr;
  if (cu::load_module(&module, scan_code_for(arch_).data()) != success ||
      cu::module_function(&function_, module, "warpmend_scan") != success) {
    return failed(
        "a GPU's launches, because the driver did not compile the scan kernel (it needs its PTX compiler, "
        "and CUDA_DISABLE_PTX_JIT unset)");
  }
  auto* board = link_.map_board();
  if (!board || cu::register_host(board, sizeof *board, map_to_device) != success ||
      cu::device_pointer(&board_, board, 0) != success) {
    return failed("a GPU's launches, because the driver did not map the tracer's host memory");
  }
  if (cu::allocate(&tallies_, tally_bytes) != success ||
      cu::create_stream(&own_stream_, non_blocking) != success) {
    return failed("a GPU's launches, because it had no memory left for the tracer");
  }
  fill_now({tallies_, tallies_ + tally_bytes}, 0);
  return true;
}

void Scanner::fill_now(Range range, std::uint16_t value) const {
  const OutsideCapture outside;
  cu::fill(range.begin, value, (range.end - range.begin) / 2, own_stream_);
  cu::synchronize(own_stream_);
}

Address Scanner::marks_for(Address window) {
  if (const auto known = marks_.find(window); known != marks_.end()) return known->second;
  const OutsideCapture outside;
  if (Address marks = 0; cu::allocate(&marks, marks_bytes) == success) return marks_[window] = marks;
  link_.report_gap("some buffers, because the GPU had no memory left for the tracer");
  return 0;
}

void Scanner::release_marks() {
  const OutsideCapture outside;
  for (const auto& [window, marks] : std::exchange(marks_, {})) cu::release(marks);
}

void Scanner::add_jobs(std::span<const Scan> scans, std::span<const wire::Buffer> buffers, std::size_t first,
                       std::vector<wire::Job>& jobs) {
  const auto earlier = jobs.size();
  for (const auto& scan : scans) {
    if (scan.buffer < first || scan.buffer >= first + wire::buffers_per_step) continue;
    const bool marked = wire::keeps_marks(scan.look);
    const auto& buffer = buffers[scan.buffer];
    const auto start = buffer.shape != 0 && buffer.is_whole_array ? buffer.allocation : buffer.begin;
    for (Address begin = scan.range.begin, end = 0; begin < scan.range.end; begin = end) {
      const auto window = begin / window_bytes;
      end = std::min(scan.range.end, marked ? (window + 1) * window_bytes : begin + longest_piece);
      const auto marks = marked ? marks_for(window) : 0;
      if (marked && marks == 0) continue;
      if (jobs.size() == earlier || jobs.back().piece_count == wire::pieces_per_job) jobs.emplace_back();
      auto& job = jobs.back();
      job.pieces[job.piece_count++] = {
          .begin = begin,
          .marks = marks + (begin % window_bytes / wire::tile_bytes * sizeof(wire::TileMarks)),
          .layout = scan.layout,
          .words = static_cast<std::uint32_t>((end - begin) / 4),
          .position = static_cast<std::uint32_t>((begin / 4) - (start / 4)),
          .look = scan.look,
          .buffer = static_cast<std::uint8_t>(scan.buffer - first)};
    }
  }
}

void Scanner::assign(wire::Job& job, Marker step, std::uint32_t site) const {
  job.board = board_;
  job.site = site;
  job.count = tallies_ + count_offset;
  job.count_when_finite = load_shared(link_.board().count_when_finite);
  job.tally = tallies_ + (step.slot * sizeof(wire::Tally));
  job.slot = step.slot;
  job.sequence = step.sequence;
}

unsigned Scanner::blocks_for(const wire::Job& job) const {
  constexpr Address warps = wire::scan_threads / 32;
  Address tiles = 0;
  for (const auto& piece : std::span(job.pieces).first(job.piece_count)) tiles += wire::tiles_of(piece);
  return static_cast<unsigned>(std::clamp<Address>((tiles + warps - 1) / warps, 1, most_blocks_));
}

template <typename Use>
auto Scanner::with_parameters(const wire::Job& job, Address elsewhere, unsigned blocks, Use use) const {
  std::array<void*, 2> arguments{const_cast<wire::Job*>(&job), &elsewhere};
  return use(KernelNode{.function = function_,
                        .grid = {blocks, 1, 1},
                        .block = {wire::scan_threads, 1, 1},
                        .arguments = arguments.data()});
}

Status Scanner::launch(const wire::Job& job, Handle stream) const {
  return with_parameters(job, 0, blocks_for(job), [&](const KernelNode& scan) {
    return cu::launch(scan.function, scan.grid[0], 1, 1, scan.block[0], 1, 1, 0, stream, scan.arguments,
                      nullptr);
  });
}

Status Scanner::launch_behind_kernel(const wire::Job& job, Handle stream) const {
  constexpr int programmatic_stream_serialization = 6;  // CUlaunchAttributeID
  if (arch_ < first_to_start_early) return launch(job, stream);
  return with_parameters(job, 0, blocks_for(job), [&](const KernelNode& scan) {
    const LaunchAttribute starts_early{programmatic_stream_serialization, {1}};
    const LaunchConfig config{scan.grid, scan.block, 0, stream, &starts_early, 1};
    return cu::launch_with_attributes(&config, scan.function, scan.arguments, nullptr);
  });
}

Status Scanner::set_job(Handle executable, Handle node, const wire::Job& job) const {
  return with_parameters(job, 0, blocks_for(job), [&](const KernelNode& scan) {
    return cu::set_kernel_node(executable, node, &scan);
  });
}

Handle Scanner::add_node(Handle graph, std::span<const Handle> after, Address job, unsigned blocks) const {
  return with_parameters({}, job, blocks, [&](const KernelNode& scan) {
    Handle added = nullptr;
    return cu::add_kernel_node(&added, graph, after.data(), after.size(), &scan) == success ? added : nullptr;
  });
}

void Scanner::wait_on_gpu(Marker step, Handle stream) const {
  constexpr unsigned at_least = 0;
  const Address flag = board_ + number_of(&link_.board().done[step.slot]) - number_of(&link_.board());
  cu::wait_for_value(stream, flag, step.sequence, at_least);
}

}  // namespace warpmend::tracer
