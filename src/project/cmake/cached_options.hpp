#pragma once

#include <vector>

#include "project/project.hpp"
#include "project/switches.hpp"

namespace warpmend {

/// The entries of the project's old CMake cache that a fresh configure would not arrive at by itself.
std::vector<CacheEntry> options_worth_keeping(const Project& project, const std::vector<Switch>& switches);

}  // namespace warpmend
