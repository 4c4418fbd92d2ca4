#pragma once

#include <string>
#include <string_view>

#include "catalog/catalog.hpp"
#include "diagnose/rules/values.hpp"

namespace warpmend {

/// A variable that the catalog derives from others, such as `max_gcc` from `cuda`. Empty when `name` is none
/// of them, or when what it rests on is unknown.
std::string catalog_value(std::string_view name, const Catalog& catalog, const Lookup& lookup);

}  // namespace warpmend
