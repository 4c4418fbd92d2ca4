#pragma once

#include "project/recipe.hpp"

namespace warpmend {

/// Writes the recipe's patch to the user's cache, so that a short line can apply it.
Result<Path> save_patch(const Recipe& recipe, const Environment& environment);

}  // namespace warpmend
