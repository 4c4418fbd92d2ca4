#include "repeated_launches.hpp"

#include "events.hpp"

namespace warpmend::tracer {
namespace {

/// Making a graph costs as much as some dozen launches.
constexpr std::uint64_t times_before_a_graph = 128;
/// With more to scan, the GPU is slower than the launches.
constexpr unsigned most_scan_blocks = 128;

/// Such a stream has only a part of the GPU, and the graph would have all of it.
bool is_green(Handle stream) {
  Handle context = nullptr;
  return cu::green_context(stream, &context) == success && context != nullptr;
}

}  // namespace

void RepeatedLaunches::PairGraph::destroy() {
  // The driver lets its replays end first.
  if (executable) cu::destroy_executable(executable);
  if (graph) cu::destroy_graph(graph);
  *this = {};
}

std::size_t RepeatedLaunches::count(const Likeness& likeness) {
  auto* found = std::ranges::find(candidates_, likeness, &Candidate::likeness);
  if (found == candidates_.end()) {
    found = std::ranges::min_element(candidates_, {}, &Candidate::last_seen);
    if (found->times >= times_before_a_graph) graphs_[found - candidates_.begin()].destroy();
    *found = {likeness};
  }
  found->last_seen = ++clock_;
  ++found->times;
  return found - candidates_.begin();
}

// Not by capturing a stream: another thread that waits for the GPU meanwhile would get an error.
void RepeatedLaunches::PairGraph::make(const Scanner& scanner, const KernelNode& kernel) {
  const OutsideCapture outside;
  if (cu::create_graph(&graph, 0) != success) return;
  const auto add = [&] {
    return cu::add_kernel_node(&kernel_node, graph, nullptr, 0, &parameters) == success;
  };
  parameters = kernel;
  if (!add()) {
    // A launch takes a CUkernel in place of a CUfunction, and a node has a field for each.
    std::swap(parameters.function, parameters.kernel);
    if (!add()) return;
  }
  scan_node = scanner.add_node(graph, {&kernel_node, 1}, 0, 1);
  if (!scan_node || cu::instantiate(&executable, graph, 0) != success) executable = nullptr;
}

bool RepeatedLaunches::run(const Scanner& scanner, Handle function, const Launch& launch,
                           const Watch& watch) {
  void** arguments = launch.arguments.each;
  if (!arguments || !watch.before.empty() || watch.after.size() != 1) return false;
  const auto& job = watch.after.front();
  if (scanner.blocks_for(job) > most_scan_blocks) return false;
  const auto index =
      count({launch.kernel, key_of(launch.stream), launch.grid, launch.block, launch.shared_bytes});
  const auto times = candidates_[index].times;
  if (times < times_before_a_graph) return false;
  auto& pair = graphs_[index];
  if (times == times_before_a_graph && !is_green(launch.stream))
    pair.make(scanner, {function, launch.grid, launch.block, launch.shared_bytes, arguments});
  pair.parameters.arguments = arguments;
  // After a failure, the program's own call gets the error, if there is one.
  return pair.executable != nullptr &&
         cu::set_kernel_node(pair.executable, pair.kernel_node, &pair.parameters) == success &&
         scanner.set_job(pair.executable, pair.scan_node, job) == success &&
         cu::launch_graph(pair.executable, launch.stream) == success;
}

}  // namespace warpmend::tracer
