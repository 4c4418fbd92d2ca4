#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "agents/trace/protocol.hpp"

namespace warpmend {

inline std::span<const wire::Buffer> buffers_of(const wire::Step& step) {
  return std::span(step.buffers).first(std::min<std::size_t>(step.buffer_count, step.buffers.size()));
}

/// One thing that a scan found.
struct Sighted {
  wire::Step step;
  wire::Sighting kind = wire::new_nan;

  wire::Place place() const { return step.found.at(kind); }
  std::size_t buffer_index() const { return wire::buffer_of(place()) % wire::buffers_per_step; }
  const wire::Buffer& buffer() const { return step.buffers.at(buffer_index()); }
};

/// What is worth keeping of a process's launches, up to the first NaN. Its size does not grow with their
/// number.
class StepHistory {
 public:
  /// Steps of different streams may come in any order.
  void add(const wire::Step& step);

  /// Of kind `doubtful` when a later NaN came of it.
  const std::optional<Sighted>& first_nan() const { return first_nan_; }
  const std::optional<Sighted>& first_doubt() const { return first_doubt_; }
  const std::optional<Sighted>& first_infinity() const { return first_infinity_; }

  /// The infinity in `input` of `reader`, traced back through the launches that passed it on.
  std::optional<Sighted> origin_of_infinity(const wire::Step& reader, const wire::Buffer& input) const;
  /// The latest earlier launch that could write this buffer.
  const wire::Step* last_writer(const wire::Step& reader, const wire::Buffer& input) const;
  /// Where the next array of a pool begins, as far as recent launches show.
  wire::Address end_of_array(const wire::Buffer& buffer) const;
  /// The kernel, and those whose results can have reached it. Those in `read_anything` are fed by all.
  std::set<std::uint32_t> feeders_of(std::uint32_t kernel,
                                     const std::set<std::uint32_t>& read_anything) const;

 private:
  void confirm_doubts();

  std::optional<Sighted> first_nan_;
  std::optional<Sighted> first_doubt_;
  std::optional<Sighted> first_infinity_;
  std::deque<wire::Step> recent_;
  std::deque<Sighted> infinities_;
  std::deque<Sighted> doubts_;
  /// By allocation.
  std::map<wire::Address, std::set<std::uint32_t>> writers_;
  /// By kernel.
  std::map<std::uint32_t, std::set<wire::Address>> inputs_;
};

}  // namespace warpmend
