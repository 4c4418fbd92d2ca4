#include "commands/trace/step_history.hpp"

#include <algorithm>
#include <ranges>

namespace warpmend {
namespace {

constexpr std::size_t steps_kept = 2048;
/// Later, a pool may have given the place to another array.
constexpr std::uint64_t launches_to_confirm = 64;
constexpr std::size_t allocations_kept = 20'000;

template <typename T>
void remember(std::deque<T>& latest, const T& value) {
  if (latest.size() == steps_kept) latest.pop_front();
  latest.push_back(value);
}

void keep_earlier(std::optional<Sighted>& first, const wire::Step& step, wire::Sighting kind) {
  if (step.found.at(kind) != 0 && (!first || step.launch < first->step.launch)) first = {step, kind};
}

/// In a pool, ranges run on over other arrays, so only the pointer tells.
bool is_same_array(const wire::Buffer& a, const wire::Buffer& b) {
  return a.pooled || b.pooled ? a.begin == b.begin : a.allocation == b.allocation;
}

}  // namespace

void StepHistory::add(const wire::Step& step) {
  if (first_nan_ && step.launch > first_nan_->step.launch) return;
  keep_earlier(first_nan_, step, wire::from_host);
  keep_earlier(first_nan_, step, wire::new_nan);
  if (first_nan_ && first_nan_->kind == wire::new_nan) confirm_doubts();
  keep_earlier(first_doubt_, step, wire::doubtful);
  if (step.found[wire::doubtful] != 0) remember(doubts_, {step, wire::doubtful});
  keep_earlier(first_infinity_, step, wire::new_infinity);
  if (step.found[wire::new_infinity] != 0) remember(infinities_, {step, wire::new_infinity});
  remember(recent_, step);
  auto& inputs = inputs_[step.kernel];
  for (const auto& buffer : buffers_of(step)) {
    if (writers_.size() == allocations_kept && !writers_.contains(buffer.allocation)) continue;
    auto& writers = writers_[buffer.allocation];
    if (buffer.slot.writes) writers.insert(step.kernel);
    if (buffer.slot.reads) inputs.insert(buffer.allocation);
  }
}

// Bits that could be an integer were a NaN after all, if a launch that was given them wrote one.
void StepHistory::confirm_doubts() {
  for (const auto& doubt : doubts_ | std::views::reverse) {
    const auto& nan = *first_nan_;
    const auto is_input = [&](const wire::Buffer& buffer) {
      return buffer.slot.reads && &buffer != &nan.buffer() && is_same_array(buffer, doubt.buffer());
    };
    if (doubt.step.launch < nan.step.launch && nan.step.launch - doubt.step.launch <= launches_to_confirm &&
        std::ranges::any_of(buffers_of(nan.step), is_input))
      first_nan_ = doubt;
  }
}

std::optional<Sighted> StepHistory::origin_of_infinity(const wire::Step& reader,
                                                       const wire::Buffer& input) const {
  std::optional<Sighted> origin;
  for (const auto& earlier : infinities_ | std::views::reverse) {
    if (earlier.step.launch >= (origin ? origin->step : reader).launch) continue;
    const auto fed = [&](const wire::Buffer& buffer) {
      return buffer.slot.reads && is_same_array(buffer, earlier.buffer());
    };
    // An output that a launch may only have written would lead to the same array's earlier uses.
    const auto fed_origin = [&](const wire::Buffer& buffer) {
      return fed(buffer) && buffer.begin != origin->buffer().begin;
    };
    if (origin ? std::ranges::any_of(buffers_of(origin->step), fed_origin) : fed(input)) origin = earlier;
  }
  return origin;
}

const wire::Step* StepHistory::last_writer(const wire::Step& reader, const wire::Buffer& input) const {
  const auto writes_it = [&](const wire::Buffer& buffer) {
    return buffer.slot.writes && is_same_array(buffer, input);
  };
  for (const auto& step : recent_ | std::views::reverse) {
    if (step.launch < reader.launch && std::ranges::any_of(buffers_of(step), writes_it)) return &step;
  }
  return nullptr;
}

wire::Address StepHistory::end_of_array(const wire::Buffer& buffer) const {
  // Pools reuse their memory, so older pointers say little.
  constexpr std::size_t steps_that_count = 32;
  auto end = buffer.end;
  for (const auto& step :
       recent_ | std::views::reverse | std::views::take(buffer.pooled ? steps_that_count : 0)) {
    for (const auto& other : buffers_of(step)) {
      if (other.begin > buffer.begin) end = std::min(end, other.begin);
    }
  }
  return end;
}

std::set<std::uint32_t> StepHistory::feeders_of(std::uint32_t kernel,
                                                const std::set<std::uint32_t>& read_anything) const {
  std::set<std::uint32_t> found{kernel};
  for (std::vector waiting{kernel}; !waiting.empty();) {
    const auto reader = waiting.back();
    waiting.pop_back();
    const auto inputs = inputs_.find(reader);
    for (const auto& [allocation, writers] : writers_) {
      if (!read_anything.contains(reader) &&
          (inputs == inputs_.end() || !inputs->second.contains(allocation)))
        continue;
      for (const auto writer : writers) {
        if (found.insert(writer).second) waiting.push_back(writer);
      }
    }
  }
  return found;
}

}  // namespace warpmend
