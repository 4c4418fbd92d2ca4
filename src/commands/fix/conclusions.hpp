#pragma once

#include "commands/fix/fix_report.hpp"
#include "commands/fix/search/search.hpp"

namespace warpmend {

/// Puts a search into the user's terms. `recipe` carries out the result's plan.
FixReport conclude(const SearchResult& result, const Recipe& recipe);

}  // namespace warpmend
