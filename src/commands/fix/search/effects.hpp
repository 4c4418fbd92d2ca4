#pragma once

#include <optional>
#include <vector>

#include "capture/compile_call.hpp"
#include "project/change.hpp"

namespace warpmend {

/// The call that the build would make after `changes`. Nothing when only running the build can tell, as with
/// the project's own switches, or a link whose objects would have to be compiled again.
std::optional<CompileCall> call_after(CompileCall call, const std::vector<Change>& changes);

}  // namespace warpmend
