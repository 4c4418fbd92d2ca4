#include "tensors.hpp"

#include <utility>

namespace warpmend::tracer {
namespace {

constexpr std::size_t most_shapes = 100'000;
/// warpmend is never told of it.
constexpr std::uint32_t unknown_shape = ~std::uint32_t{0};

}  // namespace

void Tensors::allocated(Range block) {
  has_had_any_ = true;
  const std::scoped_lock lock(mutex_);
  by_start_[block.begin] = {{.range = block, .shape = unknown_shape}};
}

std::uint32_t Tensors::shape_id(std::span<const std::int64_t> sizes, std::span<const std::int64_t> strides) {
  std::uint64_t key = sizes.size();
  for (const auto numbers : {sizes, strides}) {
    for (const auto number : numbers) key = mix(key, number);
  }
  if (const auto known = shapes_.find(key); known != shapes_.end()) return known->second;
  if (shapes_.size() == most_shapes) return unknown_shape;
  const auto id = static_cast<std::uint32_t>(shapes_.size() + 1);
  Note note(wire::Message::shape);
  note << id;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    std::int64_t contiguous = 1;
    for (const auto later : sizes.subspan(i + 1)) contiguous *= later;
    note << sizes[i] << (strides.empty() ? contiguous : strides[i]);
  }
  link_.send(note);
  return shapes_[key] = id;
}

Range Tensors::describe(wire::Address begin, wire::Type type, std::uint8_t element_bytes,
                        std::span<const std::int64_t> sizes, std::span<const std::int64_t> strides) {
  std::int64_t elements = 1;
  for (std::size_t i = 0; i < sizes.size(); ++i)
    elements = strides.empty() ? elements * sizes[i] : elements + ((sizes[i] - 1) * strides[i]);
  const std::scoped_lock lock(mutex_);
  const auto found = by_start_.find(begin);
  if (found == by_start_.end()) return {};
  auto& tensor = found->second.tensor;
  if (element_bytes != 0) tensor.range = tensor.range.within({begin, begin + (elements * element_bytes)});
  tensor.type = type;
  tensor.element_bytes = element_bytes;
  tensor.shape = shape_id(sizes, strides);
  return tensor.range;
}

void Tensors::freed(wire::Address begin, bool at_exit) {
  const std::scoped_lock lock(mutex_);
  const auto found = by_start_.find(begin);
  if (found == by_start_.end()) return;
  if (found->second.first_operation != 0 && !at_exit) freed_.push_back(found->second.tensor.range);
  by_start_.erase(found);
}

void Tensors::attach(std::span<Pointer> pointers, std::uint64_t operation) {
  if (!has_had_any_) return;
  const std::scoped_lock lock(mutex_);
  if (by_start_.empty()) return;
  const Range all{by_start_.begin()->first, by_start_.rbegin()->second.tensor.range.end};
  first_used_.clear();
  for (auto& pointer : pointers) {
    if (!all.holds(pointer.address)) continue;
    auto& block = std::prev(by_start_.upper_bound(pointer.address))->second;
    if (!block.tensor.range.holds(pointer.address)) continue;
    pointer.tensor = block.tensor;
    pointer.tensor.is_new = block.first_operation == 0;
    pointer.tensor.is_young = pointer.tensor.is_new || block.first_operation == (operation | 1U);
    if (pointer.tensor.is_new) first_used_.push_back(&block);
  }
  for (auto* block : first_used_) block->first_operation = operation | 1U;
}

std::vector<Range> Tensors::take_freed() {
  if (!has_had_any_) return {};
  const std::scoped_lock lock(mutex_);
  return std::exchange(freed_, {});
}

}  // namespace warpmend::tracer
