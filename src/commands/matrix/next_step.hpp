#pragma once

#include "cli/next_step.hpp"
#include "commands/matrix/matrix.hpp"

namespace warpmend {

/// `shared` is the options given that `matrix` and `bisect` both take, as a part of a shell line.
NextStep step_after(const Matrix& matrix, const std::string& shared, bool lists_setups);

}  // namespace warpmend
