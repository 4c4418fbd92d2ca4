#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "util/environment.hpp"
#include "util/result.hpp"

namespace warpmend {

struct ZipVisitor {
  /// Judges a member by its name and first bytes, so that the rest of most members is never unpacked.
  std::function<bool(const std::string& name, std::string_view start)> wants;
  /// Gets each wanted member, or why a member cannot be read. The bytes last only for the call.
  std::function<void(const std::string& name, const Result<std::string_view>& bytes)> take;
};

/// How many bytes a ZIP of this size may unpack to.
std::uint64_t unpacking_allowance(std::uint64_t zip_size);

/// Goes through a ZIP file or wheel. Large members are unpacked to nameless files in TMPDIR. What
/// is unpacked is taken off `allowance`, and a member that exceeds it is refused.
Result<> visit_zip(std::string_view bytes, const Environment& environment, const ZipVisitor& visitor,
                   std::uint64_t& allowance);

}  // namespace warpmend
