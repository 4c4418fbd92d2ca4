#pragma once

#include <string>
#include <vector>

#include "commands/fix/search/candidate.hpp"

namespace warpmend {

using CallList = std::vector<const CompileCall*>;

struct CompileDifferences {
  /// The first that the plan does not account for, which refutes it: "also drops -DUSE_DOUBLE from m.cu".
  std::string unstated;
  /// How the project's own build files answer a change, such as "adds -DENABLE_FP8". The report states these.
  Strings side_effects;
  /// Some compile has no counterpart among those before.
  bool is_incomplete = false;
};

/// Holds the compiles and links of a build with `plan` against those without it, option by option.
CompileDifferences compare_compiles(const CallList& before, const CallList& after, const Plan& plan);

}  // namespace warpmend
