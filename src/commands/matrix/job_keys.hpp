#pragma once

#include "commands/matrix/matrix.hpp"

namespace warpmend {

/// Names each job by all that its result depends on, and merges jobs that are then the same.
void assign_keys(Matrix& matrix, const Project& project, const ProjectSettings& settings);

}  // namespace warpmend
