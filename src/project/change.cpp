#include "project/change.hpp"

#include <algorithm>

#include "util/lists.hpp"

namespace warpmend {

std::vector<DeviceCode> Retarget::code() const {
  auto all = kept;
  for (const auto& each : added) add_unique(all, each);
  std::ranges::sort(all);
  return all;
}

Archs Retarget::archs() const {
  Archs all;
  for (const auto& each : code()) add_unique(all, each.arch);
  return all;
}

std::string SetRunPath::path() const { return join({folders.begin(), folders.end()}, ":"); }

}  // namespace warpmend
