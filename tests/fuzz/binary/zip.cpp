#include "binary/formats/zip.hpp"

#include "os/files.hpp"
#include "support/fuzz.hpp"

namespace warpmend {

FUZZ_TARGET(zip) {
  std::uint64_t allowance = mebibyte;
  std::uint64_t unpacked = 0;
  const ZipVisitor visitor{[](const auto&, auto) { return true; },
                           [&](const auto&, const auto& bytes) { unpacked += bytes.value_or("").size(); }};
  const auto visited = visit_zip(input, {}, visitor, allowance);
  require(visited || !visited.error().message.empty());
  require(unpacked <= mebibyte);
}

}  // namespace warpmend
