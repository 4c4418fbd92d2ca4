#pragma once

#include <span>
#include <string_view>

namespace warpmend {

/// A file built into the program by `warpmend_embed` (cmake/Embed.cmake).
struct EmbeddedFile {
  std::string_view name;
  std::string_view content;
};

}  // namespace warpmend
