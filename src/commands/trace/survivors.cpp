#include "commands/trace/survivors.hpp"

#include <algorithm>

namespace warpmend {

bool Survivors::is_full() const {
  constexpr std::size_t most_survivors = 8;
  return all_.size() == most_survivors;
}

void Survivors::add(const Survivor& survivor) {
  const auto& origin = *survivor.origin;
  const auto same = std::ranges::find_if(all_, [&](const Survivor& known) {
    return known.origin->traits.line == origin.traits.line &&
           known.origin->sighted.step.kernel == origin.sighted.step.kernel;
  });
  if (same == all_.end()) {
    if (!is_full()) all_.push_back(survivor);
  } else if (survivor.is_nan && !same->is_nan) {
    *same = survivor;
  } else if (survivor.fate == Fate::parameters && same->origin == survivor.origin) {
    same->fate = survivor.fate;
    same->site = survivor.site;
  }
}

}  // namespace warpmend
