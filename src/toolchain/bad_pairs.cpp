#include "toolchain/bad_pairs.hpp"

#include "toolchain/processor.hpp"

namespace warpmend {

bool is_bad_pair(const BadPair& pair, const Toolkit& toolkit, const std::optional<HostCompiler>& host,
                 const std::optional<Version>& glibc) {
  const bool is_gcc = host && host->family == HostFamily::gcc;
  return pair.cuda.holds(toolkit.version) && pair.glibc.holds(glibc) &&
         pair.gcc.holds(is_gcc ? std::optional(host->version) : std::nullopt) &&
         (pair.processor.empty() || pair.processor == own_processor.in_tables) &&
         (pair.header.empty() ||
          contains(read_start(toolkit.include_folder / pair.header, 4 * mebibyte), pair.declares));
}

}  // namespace warpmend
