#pragma once

#include "util/environment.hpp"
#include "util/result.hpp"
#include "util/text.hpp"

namespace warpmend {

/// The environment after `module load` of these, by Lmod or Environment Modules.
Result<Environment> with_modules(const Strings& names, const Environment& environment);

}  // namespace warpmend
