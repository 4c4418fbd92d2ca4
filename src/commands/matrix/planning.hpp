#pragma once

#include "catalog/catalog.hpp"
#include "commands/matrix/matrix.hpp"

namespace warpmend {

/// Every cell, with the toolchain varying slowest, and the jobs of those that can run. Nothing is built yet.
Result<Matrix> plan_matrix(const ProjectSettings& settings, const Catalog& catalog,
                           const Environment& environment, const Path& store);

}  // namespace warpmend
