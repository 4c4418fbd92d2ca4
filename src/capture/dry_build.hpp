#pragma once

#include <optional>

#include "capture/captured_build.hpp"

namespace warpmend {

// A dry build shows the options of every compile at almost no cost, even of those that a failure would keep a
// real build from reaching. The compiles that it is told of only leave an empty result; others, such as
// configure checks, run.

/// Orders for a wrapper to skip the calls that write these files.
std::string orders_to_skip(const Paths& outputs);
/// Orders to skip every compile and link but the build's questions about the compiler.
std::string orders_to_skip_all();
/// The wrapper's exit status; nothing for other orders.
std::optional<Result<int>> skip_if_ordered(const HandedCall& handed);

}  // namespace warpmend
