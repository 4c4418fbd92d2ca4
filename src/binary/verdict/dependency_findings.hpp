#pragma once

#include <functional>
#include <string>
#include <vector>

#include "binary/verdict/loader.hpp"
#include "catalog/finding.hpp"

namespace warpmend {

/// Where a file is in its life, which decides how much a missing library means.
struct Surroundings {
  /// It is still in its wheel, and other packages are yet to be installed beside it.
  bool is_packed = false;
  /// Where else a library of that name lies: in the same wheel or folder, or in a toolkit. May give nothing.
  std::function<Path(const std::string& name)> in_same_package;
  std::function<Path(const std::string& name)> on_this_machine;
};

/// Missing libraries, stubs, missing symbol versions, and two versions of one CUDA library.
std::vector<Finding> dependency_findings(const std::string& file_name,
                                         const std::vector<Dependency>& dependencies,
                                         const Surroundings& surroundings);

/// For a stub that the loader would pick.
Remedy stub_remedy(const Dependency& stub);

}  // namespace warpmend
