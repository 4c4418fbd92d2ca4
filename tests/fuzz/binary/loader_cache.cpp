#include "binary/formats/loader_cache.hpp"

#include "support/fuzz.hpp"

namespace warpmend {

void fuzz_one(std::string_view input) {
  const auto libraries = read_loader_cache(input);
  require(!libraries || libraries->size() <= input.size());
}

}  // namespace warpmend
