#include "repeated_launches.hpp"

#include <cstring>

#include "events.hpp"
#include "symbols.hpp"

namespace warpmend::tracer {
namespace {

/// Making a graph costs as much as some dozen launches.
constexpr std::uint64_t times_before_a_graph = 256;
/// With more to scan, the GPU is slower than the launches.
constexpr unsigned most_scan_blocks = 128;

bool is_same_piece(const wire::Piece& a, const wire::Piece& b) {
  const auto fields = [](const wire::Piece& each) {
    const auto& layout = each.layout;
    return std::tuple(each.begin, each.marks, each.words, each.position, each.look, each.buffer,
                      layout.float_words, layout.period, layout.type, layout.hints, layout.computed);
  };
  return fields(a) == fields(b);
}

}  // namespace

bool RepeatedLaunches::Recipe::fits(const Launch& launch, const ArgumentBytes& given,
                                    const wire::Job& scan) const {
  return kernel == launch.kernel && stream == key_of(launch.stream) && grid == launch.grid &&
         block == launch.block && shared_bytes == launch.shared_bytes && arguments == given &&
         job.site == scan.site && job.piece_count == scan.piece_count &&
         std::equal(job.pieces.begin(), job.pieces.begin() + job.piece_count, scan.pieces.begin(),
                    is_same_piece);
}

std::size_t RepeatedLaunches::candidate_for(std::uint64_t hash) {
  auto* found = std::ranges::find(candidates_, hash, &Candidate::hash);
  if (found == candidates_.end()) {
    found = std::ranges::min_element(candidates_, {}, &Candidate::last_seen);
    // The driver lets its replays end first.
    if (found->executable) cu::destroy_executable(found->executable);
    *found = {.hash = hash, .tickets_given = found->tickets_given};
  }
  found->last_seen = ++clock_;
  ++found->times;
  return found - candidates_.begin();
}

bool RepeatedLaunches::ticket_is_spent(std::size_t index, std::uint32_t number) const {
  const auto& tickets = board_.tickets[index];
  const auto ticket = tickets[number % tickets.size()];
  return ring_.has_ended({ticket.slot, ticket.sequence});
}

Handle RepeatedLaunches::make_graph(const Scanner& scanner, Handle function, const Launch& launch,
                                    const wire::Job& job) {
  // Such a stream has only a part of the GPU, and the graph would have all of it.
  if (Handle green = nullptr; cu::green_context(launch.stream, &green) == success && green) return nullptr;
  const OutsideCapture outside;
  if (!capturing_stream_ && cu::create_stream(&capturing_stream_, non_blocking) != success) return nullptr;
  if (cu::begin_capture(capturing_stream_, relaxed_capture) != success) return nullptr;
  const auto [grid, block] = std::pair(launch.grid, launch.block);
  const bool has_both =
      cu::launch(function, grid[0], grid[1], grid[2], block[0], block[1], block[2], launch.shared_bytes,
                 capturing_stream_, launch.arguments.each, nullptr) == success &&
      scanner.launch(job, capturing_stream_) == success;
  Handle graph = nullptr;
  Handle executable = nullptr;
  const bool is_made = cu::end_capture(capturing_stream_, &graph) == success && has_both &&
                       cu::instantiate(&executable, graph, 0) == success;
  if (graph) cu::destroy_graph(graph);
  return is_made ? executable : nullptr;
}

bool RepeatedLaunches::run(const Scanner& scanner, Handle function, const Launch& launch,
                           const Watch& watch) {
  const auto& parameters = launch.kernel->parameters;
  if (!launch.arguments.each || parameters.empty() || !watch.before.empty() || watch.after.size() != 1)
    return false;
  const auto& job = watch.after.front();
  const auto size = parameters.back().offset + parameters.back().size;
  if (size > sizeof(ArgumentBytes) || job.has_digests || job.sends_buffers ||
      scanner.blocks_for(job) > most_scan_blocks)
    return false;
  ArgumentBytes arguments{};
  launch.kernel->copy_arguments(launch.arguments, arguments);
  auto hash = mix(launch.site, number_of(launch.stream));
  for (std::size_t at = 0; at < size; at += 8) hash = mix(hash, read_at<std::uint64_t>(arguments.data(), at));

  const auto index = candidate_for(hash);
  auto& candidate = candidates_[index];
  // The ring's last graph may have run in another stream.
  if (candidate.times == times_before_a_graph && !ticket_is_spent(index, candidate.tickets_given - 1))
    --candidate.times;
  if (candidate.times == times_before_a_graph) {
    recipes_[index] = {
        launch.kernel, key_of(launch.stream), launch.grid, launch.block, launch.shared_bytes, arguments, job};
    candidate.executable = make_graph(scanner, function, launch, scanner.with_tickets(job, index));
  }
  if (!candidate.executable || !recipes_[index].fits(launch, arguments, job) ||
      !ticket_is_spent(index, candidate.tickets_given))
    return false;
  auto& tickets = board_.tickets[index];
  tickets[candidate.tickets_given % tickets.size()] = {job.slot, job.sequence};
  // The program's own call then gets the error.
  if (cu::launch_graph(candidate.executable, launch.stream) != success) return false;
  ++candidate.tickets_given;
  return true;
}

}  // namespace warpmend::tracer
