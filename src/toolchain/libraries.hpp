#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "toolchain/prefixes.hpp"
#include "util/version.hpp"

namespace warpmend {

/// A library found below one prefix. What the prefix lacks is empty.
struct LibraryPlace {
  Path prefix;
  Path include_folder;
  /// The best file to link: libx.so, else libx.a, else libx.so.N, which is all that wheels hold.
  Path file;
  /// The CUDA release of the toolkit, conda environment or wheel that it belongs to.
  std::optional<Version> cuda;
};

/// Every prefix that holds `header`, the library `link_name`, or both. Either may be empty.
std::vector<LibraryPlace> find_library(const std::vector<Prefix>& prefixes, std::string_view header,
                                       std::string_view link_name);

}  // namespace warpmend
