#include "commands/trace/finding_context.hpp"

#include <algorithm>

#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {

TraceFinding FindingContext::about(const wire::Step& step, Finding finding) const {
  const auto& kernel = process.kernel(step.kernel);
  finding.kernel = kernel.name;
  return {.finding = std::move(finding),
          .launch = step.launch,
          .stack = call_stack(process, step.site, kernel.symbol, environment)};
}

std::string FindingContext::launch_in_words(const wire::Step& step) const {
  return format("launch {} ({}{})", step.launch, process.kernel(step.kernel).short_name(),
                step.in_graph ? ", in a graph" : "");
}

ElementPlace FindingContext::element_at(const wire::Step& step, const wire::Buffer& buffer,
                                        wire::Address address, Type type) const {
  const auto& kernel = process.kernel(step.kernel);
  const auto planned = kernel.about(buffer.slot);
  const auto number = static_cast<std::int64_t>(is_floating(type) ? bytes_of(type) : 4);
  const auto element = std::max<std::int64_t>(planned.element_bytes, number);
  const auto offset = static_cast<std::int64_t>(address - buffer.begin);
  ElementPlace place{
      .index = offset / element,
      .component = static_cast<std::size_t>(std::max<std::int64_t>(offset % element / number, 0)),
      .byte_offset = offset,
      .type = type,
      .type_source = buffer.slot.layout.type == Type::unknown ? TypeSource::contents : planned.source};
  if (buffer.slot.argument < wire::indirect_argument) place.argument = buffer.slot.argument;
  place.words = format("{}, element {}{}", kernel.place_in_words(buffer.slot), place.index,
                       element > number ? format(", component {}", place.component) : "");
  return place;
}

ElementPlace FindingContext::element_of(const Sighted& sighted) const {
  return element_at(sighted.step, sighted.buffer(), wire::address_of(sighted.place()),
                    wire::type_of(sighted.place()));
}

TypedBytes FindingContext::typed(const BufferCopies& copies, std::size_t buffer, Type seen) const {
  const auto& step = copies.step;
  const auto& described = step.buffers.at(buffer);
  TypedBytes data{copies.bytes(buffer), described.slot.layout};
  auto& type = data.layout.type;
  if (type == Type::unknown)
    type = seen != Type::unknown ? seen : type_from_contents(data.bytes, data.layout.hints);
  data.lanes = std::max<std::size_t>(
      process.kernel(step.kernel).about(described.slot).element_bytes / bytes_of(type), 1);
  if (!described.pooled) return data;

  // Frameworks pass a tensor's length first, and give a thread up to 16 elements.
  double threads = 1;
  for (std::size_t axis = 0; axis < 3; ++axis)
    threads *= static_cast<double>(step.grid.at(axis)) * step.block.at(axis);
  const bool is_length =
      step.first_number != 0 && step.first_number <= threads * 16 && threads <= step.first_number + 1024.0;
  auto length = is_length ? step.first_number * bytes_of(type) * data.lanes
                          : process.history.end_of_array(described) - described.begin;
  for (const auto place : step.found) {
    if (place != 0 && wire::buffer_of(place) == buffer)
      length = std::max(length, wire::address_of(place) - described.begin + bytes_of(type));
  }
  data.bytes = data.bytes.substr(0, length);
  return data;
}

std::string stack_in_words(const CallStack& stack) {
  auto frames = mapped(stack, &StackFrame::in_words);
  frames.resize(std::min<std::size_t>(frames.size(), 4));
  return join(frames, ", from ");
}

}  // namespace warpmend
