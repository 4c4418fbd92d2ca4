// Both formats allow one stream to follow another. A stream was therefore whole if a further one, holding the
// letter x, unpacks to just that letter when it is fed in at the end.
#include "numerics/unpacking.hpp"

#include <memory>
#include <utility>

#include "base/decompress.hpp"

namespace warpmend {
namespace {

using namespace std::string_view_literals;

constexpr auto x_in_gzip = "\x1f\x8b\x08\0\0\0\0\0\0\x03\xab\0\0\x83\x16\xdc\x8c\x01\0\0\0"sv;
constexpr auto x_in_zstd = "\x28\xb5\x2f\xfd\x20\x01\x09\0\0x"sv;

}  // namespace

ByteSource unpacked_whole(std::string_view start, ByteSource source) {
  const bool is_gzip = start.starts_with(x_in_gzip.substr(0, 3));
  if (!is_gzip && !start.starts_with(x_in_zstd.substr(0, 4))) return source;
  const auto packed = std::make_shared<ByteSource>(std::move(source));
  return [packed, unpacked = decompressed(start, [packed] { return (*packed)(); }),
          last = is_gzip ? x_in_gzip : x_in_zstd]() mutable -> Result<std::string_view> {
    if (last.empty()) return last;
    auto bytes = unpacked();
    if (!bytes || !bytes->empty()) return bytes;
    *packed = [rest = std::exchange(last, {})]() mutable -> Result<std::string_view> {
      return std::exchange(rest, {});
    };
    if (unpacked().value_or("") != "x" || !unpacked().value_or("x").empty())
      return fail("it is cut short: the end of its packed data is missing");
    return last;
  };
}

}  // namespace warpmend
