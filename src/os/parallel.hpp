#pragma once

#include <cstddef>
#include <functional>

namespace warpmend {

/// The processors that this process may use.
unsigned usable_cores();

/// Calls `work(0)` to `work(count - 1)` on up to `jobs` threads, starting them in order.
void parallel_for(std::size_t count, unsigned jobs, const std::function<void(std::size_t)>& work);

}  // namespace warpmend
