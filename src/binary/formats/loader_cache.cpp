// The layout is that of glibc's sysdeps/generic/dl-cache.h.
#include "binary/formats/loader_cache.hpp"

#include "util/byte_reader.hpp"

namespace warpmend {

Result<std::vector<CachedLibrary>> read_loader_cache(std::string_view bytes) {
  return parse_guarded([&] {
    constexpr std::uint64_t row_size = 24;
    constexpr std::uint64_t most_rows = 100'000;
    ByteReader cache(bytes, "the loader's cache");
    // Before glibc 2.32 a table in the format of libc 5 comes first.
    if (bytes.starts_with("ld.so-1.7.0")) {
      const auto start = round_up(16 + std::uint64_t{12} * cache.u32(12), 8);
      cache = cache.part(start, cache.size() - start, "the loader's cache");
    }
    if (!cache.bytes().starts_with("glibc-ld.so.cache1.1")) throw Malformed("not a cache of glibc's loader");
    if (cache.u32(20) > most_rows) throw Malformed("it lists more than the limit of 100000 libraries");
    const auto rows = cache.table(48, cache.u32(20), row_size, "the list of libraries");
    std::vector<CachedLibrary> libraries;
    for (std::uint64_t at = 0; at < rows.size(); at += row_size) {
      // Variants for particular processors stand in for the plain library, which is listed too.
      if (rows.u64(at + 16) != 0) continue;
      libraries.push_back(
          {std::string(cache.text(rows.u32(at + 4), 256)), std::string(cache.text(rows.u32(at + 8)))});
    }
    return libraries;
  });
}

}  // namespace warpmend
