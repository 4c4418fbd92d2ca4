#include "util/digest.hpp"

#include "util/format.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace warpmend {

std::string digest_of(const Strings& parts) {
  std::string all;
  for (const auto& part : parts) all.append(format("{}:", part.size())).append(part);
  const auto hash = XXH3_128bits(all.data(), all.size());
  return format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace warpmend
