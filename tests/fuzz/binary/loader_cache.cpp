#include "binary/formats/loader_cache.hpp"

#include "support/fuzz.hpp"

namespace warpmend {

FUZZ_TARGET(loader_cache) {
  const auto libraries = read_loader_cache(input);
  require(!libraries || libraries->size() <= input.size());
}

}  // namespace warpmend
