#include "numerics/compare.hpp"
#include "support/fuzz.hpp"
#include "support/temp_tree.hpp"

namespace warpmend {

FUZZ_TARGET(npz_file) {
  static const TempTree folder;
  const auto file = folder.add("arrays.npz", input);
  const auto same = compare_results(file, file, {.tolerance = {.nan_equal = true}});
  require(same ? !same->parts.empty() : !same.error().message.empty());
}

}  // namespace warpmend
