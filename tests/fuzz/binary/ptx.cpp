#include "binary/ptx/lint.hpp"
#include "support/fuzz.hpp"

namespace warpmend {

FUZZ_TARGET(ptx) {
  const auto lint = lint_ptx(input);
  require(!lint || lint->faults.size() <= lint->kernels + lint->device_functions);
}

}  // namespace warpmend
