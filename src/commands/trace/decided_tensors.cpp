#include "commands/trace/decided_tensors.hpp"

#include "util/lists.hpp"

namespace warpmend {

template <typename Visit>
void DecidedTensors::drop_in(wire::Range range, Visit visit) {
  for (auto next = by_end_.upper_bound(range.begin);
       !range.empty() && next != by_end_.end() && next->second.begin < range.end;)
    next = visit(next->second) ? by_end_.erase(next) : std::next(next);
}

Decisions DecidedTensors::decide(std::span<const wire::Step> parts, const StepTraits& traits,
                                 const Carriers& inputs) {
  if (traits.deciding == Deciding::no || traits.phase.is_backward) return {};
  Decision decision{inputs, parts.front().site};
  std::erase_if(decision.nans, [](const Carrier& each) { return !each.is_unwanted_nan() || each.is_data(); });
  if (decision.nans.empty()) return {};
  bool has_tensors = false;
  for (const auto& part : parts) {
    for (const auto& buffer : buffers_of(part)) {
      has_tensors = has_tensors || is_tensor(buffer);
      // Without PTX, integers that were there before the operation are more likely its input.
      if (is_tensor(buffer) && buffer.slot.layout.type == wire::Type::integer && !buffer.written.empty() &&
          (buffer.is_young || !buffer.slot.is_guess))
        by_end_[buffer.written.end] = {buffer.written.begin, decision, part.operation,
                                       traits.deciding == Deciding::compares};
    }
  }
  // Elsewhere, no integers are written that nobody asked for.
  return has_tensors ? Decisions() : Decisions{decision};
}

Decisions DecidedTensors::read_by_launch(std::span<const wire::Step> parts, const StepTraits& traits) {
  Decisions found;
  if (by_end_.empty()) return found;
  for (const auto& part : parts) {
    for (const auto& buffer : buffers_of(part)) {
      // A graph's tensors were freed while it was captured, so only their successors show it.
      if (buffer.is_new) append(found, release({buffer.allocation, buffer.end}));
      if (traits.phase.is_backward) continue;
      drop_in(buffer.read, [&](Tensor& tensor) {
        if (tensor.operation == part.operation) return false;
        if (!tensor.is_comparison) found.push_back(tensor.decision);
        tensor.is_answer = tensor.is_comparison && traits.only_copies;
        return !tensor.is_answer;
      });
    }
  }
  return found;
}

Decisions DecidedTensors::read_by_copy(const wire::Step& step, bool is_answer) {
  Decisions found;
  drop_in(step.buffers[1].read, [&](Tensor& tensor) {
    if (tensor.operation == step.operation) return false;
    if (!tensor.is_comparison) found.push_back(tensor.decision);
    tensor.is_answer = tensor.is_answer || is_answer;
    return !tensor.is_comparison;
  });
  return found;
}

Decisions DecidedTensors::release(wire::Range range) {
  Decisions found;
  drop_in(range, [&](const Tensor& tensor) {
    if (tensor.is_answer) found.push_back(tensor.decision);
    return true;
  });
  return found;
}

}  // namespace warpmend
