#include "binary/ptx/lint.hpp"
#include "support/fuzz.hpp"

namespace warpmend {

void fuzz_one(std::string_view input) {
  const auto lint = lint_ptx(input);
  require(!lint || lint->faults.size() <= lint->kernels + lint->device_functions);
}

}  // namespace warpmend
