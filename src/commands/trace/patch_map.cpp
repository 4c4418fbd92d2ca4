#include "commands/trace/patch_map.hpp"

#include <algorithm>

#include "util/lists.hpp"

namespace warpmend {
namespace {

using wire::Range;

constexpr std::size_t most_carriers = 4;
constexpr std::size_t most_patches = 100'000;

}  // namespace

void add_carriers(Carriers& all, const Carriers& more) {
  for (const auto& carrier : more) {
    const auto same = std::ranges::find_if(all, [&](const auto& known) {
      return known.origin == carrier.origin && known.is_nan == carrier.is_nan;
    });
    if (same == all.end()) {
      all.push_back(carrier);
      continue;
    }
    same->is_positive = same->is_positive || carrier.is_positive;
    same->is_scaled = same->is_scaled && carrier.is_scaled;
  }
  if (all.size() <= most_carriers) return;
  std::ranges::stable_sort(all, {}, [](const auto& carrier) {
    return std::tuple(carrier.origin->is_deliberate, !carrier.is_nan, carrier.origin->sighted.step.launch);
  });
  all.resize(most_carriers);
}

std::vector<const Patch*> PatchMap::in(Range range) const {
  std::vector<const Patch*> found;
  for (auto next = by_end_.upper_bound(range.begin);
       !range.empty() && next != by_end_.end() && next->second.extent.begin < range.end; ++next)
    found.push_back(&next->second);
  return found;
}

Carriers PatchMap::read_by(const wire::Buffer& buffer) const {
  Carriers found;
  // Where its reach is unknown in a pool, it runs on over other arrays.
  const bool is_open = buffer.pooled && buffer.slot.loads == 0;
  for (const auto* patch : in(buffer.is_new ? Range{} : buffer.read)) {
    if (is_open && patch->array > buffer.begin) break;
    add_carriers(found, patch->carriers);
  }
  return found;
}

void PatchMap::clear(Range range) {
  // A pool has given that word to an array of bytes, so what is left of it is no number.
  if (range.end % 2 != 0 && !range.empty()) range.end = (range.end | 3U) + 1;
  for (auto next = by_end_.upper_bound(range.begin);
       !range.empty() && next != by_end_.end() && next->second.extent.begin < range.end;
       next = by_end_.upper_bound(range.begin)) {
    const Patch old = std::move(next->second);
    by_end_.erase(next);
    for (const Range rest : {Range{old.extent.begin, range.begin}, Range{range.end, old.extent.end}}) {
      if (!rest.empty()) (by_end_[rest.end] = old).extent = rest;
    }
  }
}

void PatchMap::put(Patch patch) {
  clear(patch.extent);
  has_new_host_visible_ = has_new_host_visible_ || patch.host_visible;
  if (!patch.extent.empty() && !patch.carriers.empty() && by_end_.size() < most_patches)
    by_end_[patch.extent.end] = std::move(patch);
}

void PatchMap::put(const wire::Step& step, const wire::Buffer& buffer, Range extent, Carriers carriers) {
  put({.extent = extent,
       .array = buffer.begin,
       .contents = buffer.contents,
       .carriers = std::move(carriers),
       .is_pooled = buffer.pooled || buffer.is_whole_array,
       // A graph's tensors were freed while it was captured.
       .is_transient = step.in_graph && buffer.is_whole_array,
       .host_visible = buffer.host_visible});
}

Carriers PatchMap::keep_what_remains(const wire::Buffer& buffer) {
  const auto& contents = buffer.contents;
  const auto old = mapped(in(buffer.written), [](const Patch* patch) { return *patch; });
  clear(buffer.written);
  for (auto patch : old) {
    patch.extent = patch.extent.within(buffer.written).within(contents.extent());
    std::erase_if(patch.carriers, [&](const Carrier& carrier) {
      return (contents.seen & (carrier.is_nan ? wire::seen::nan : wire::seen::infinity)) == 0;
    });
    put(std::move(patch));
  }
  Carriers remaining;
  // In a pool, what remains may be another array's.
  for (const auto* patch : in(buffer.written)) {
    if (!buffer.pooled || patch->array <= buffer.begin) add_carriers(remaining, patch->carriers);
  }
  return remaining;
}

std::vector<const Patch*> PatchMap::take_host_visible() {
  auto found = std::exchange(has_new_host_visible_, false) ? all() : std::vector<const Patch*>();
  std::erase_if(found, [](const Patch* patch) { return !patch->host_visible; });
  return found;
}

}  // namespace warpmend
