#include "commands/trace/stream_order.hpp"

#include "commands/trace/step_history.hpp"

namespace warpmend {
namespace {

constexpr std::uint64_t legacy_stream = 1;
constexpr std::size_t most_streams = 256;
constexpr std::size_t most_events = 65536;
constexpr std::size_t most_places = 65536;
constexpr std::size_t most_races = 8;

void join_clock(std::vector<std::uint64_t>& clock, const std::vector<std::uint64_t>& other) {
  clock.resize(std::max(clock.size(), other.size()));
  for (std::size_t i = 0; i < other.size(); ++i) clock[i] = std::max(clock[i], other[i]);
}

}  // namespace

std::optional<std::size_t> StreamOrder::enter(const wire::Step& step) {
  const auto number = numbers_.try_emplace(step.stream, streams_.size()).first->second;
  has_too_many_streams_ = number == most_streams;
  if (has_too_many_streams_) return std::nullopt;
  streams_.resize(std::max(streams_.size(), number + 1));
  auto& stream = streams_[number];
  stream.is_blocking = step.is_blocking;
  join_clock(stream.clock, host_);
  if (step.stream == legacy_stream) {
    for (const auto& other : streams_) {
      if (other.is_blocking) join_clock(stream.clock, other.clock);
    }
  } else if (const auto legacy = numbers_.find(legacy_stream); step.is_blocking && legacy != numbers_.end()) {
    join_clock(stream.clock, streams_[legacy->second].clock);
  }
  stream.clock.resize(std::max(stream.clock.size(), number + 1));
  ++stream.clock[number];
  return number;
}

void StreamOrder::host_waits_for_all() {
  for (const auto& stream : streams_) join_clock(host_, stream.clock);
}

void StreamOrder::check(const StreamAccess& earlier, const StreamAccess& later) {
  const auto& clock = streams_[later.stream].clock;
  if (earlier.stream < clock.size() && clock[earlier.stream] >= earlier.tick &&
      !earlier.graph_place.is_beside(later.graph_place))
    return;
  const auto same = std::ranges::find_if(races_, [&](const StreamRace& race) {
    return std::minmax(race.earlier.site, race.later.site) == std::minmax(earlier.site, later.site);
  });
  if (same != races_.end()) {
    ++same->count;
  } else if (races_.size() < most_races) {
    races_.push_back({earlier, later});
  }
}

void StreamOrder::touch(wire::Address address, const StreamAccess& access) {
  if (accesses_.size() == most_places) accesses_.clear();
  auto& known = accesses_[address];
  if (known.write) check(*known.write, access);
  if (access.writes) {
    for (const auto& read : known.reads) check(read, access);
    known.write = access;
    known.reads.clear();
    return;
  }
  std::erase_if(known.reads, [&](const StreamAccess& read) {
    return read.stream == access.stream && !read.graph_place.is_beside(access.graph_place);
  });
  if (known.reads.size() < most_streams) known.reads.push_back(access);
}

void StreamOrder::add(const wire::Step& step) {
  using enum wire::StepKind;
  if (has_too_many_streams_) return;
  if (step.kind == release) {
    // The driver orders the reuse of what it takes back. A framework's pool does not.
    for (const auto& buffer : buffers_of(step)) {
      if (!buffer.is_whole_array && buffer.begin < buffer.end)
        accesses_.erase(accesses_.lower_bound(buffer.begin), accesses_.lower_bound(buffer.end));
    }
    return;
  }
  const auto event = events_.find(step.event);
  if (step.kind == all_ended ||
      ((step.kind == event_ended || step.kind == wait_for_event) && event == events_.end())) {
    host_waits_for_all();
    return;
  }
  if (step.kind == event_ended) {
    join_clock(host_, event->second);
    return;
  }
  const auto stream = enter(step);
  if (!stream) return;
  auto& clock = streams_[*stream].clock;
  if (step.kind == stream_ended) join_clock(host_, clock);
  if (step.kind == wait_for_event) join_clock(clock, event->second);
  if (step.kind == record_event && events_.size() == most_events) events_.clear();
  if (step.kind == record_event) events_[step.event] = clock;
  for (const auto& buffer : buffers_of(step)) {
    StreamAccess access{step.kind, step.launch, step.kernel,    step.site,       buffer.slot,
                        false,     *stream,     clock[*stream], step.graph_place};
    if (buffer.surely_read && !buffer.read.empty()) touch(buffer.read.begin, access);
    access.writes = true;
    if (buffer.surely_written && !buffer.written.empty()) touch(buffer.written.begin, access);
  }
}

}  // namespace warpmend
