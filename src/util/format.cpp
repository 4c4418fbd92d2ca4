// Debian ships fmt as headers and a shared library, and we link statically.
#define FMT_HEADER_ONLY
#include "util/format.hpp"

#include <fmt/format.h>

namespace warpmend::detail {

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

}  // namespace warpmend::detail
