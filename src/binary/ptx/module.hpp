#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "catalog/architecture.hpp"
#include "util/version.hpp"

namespace warpmend {

struct PtxFunction {
  std::string_view name;
  bool is_kernel = false;
  /// A kernel's, between the parentheses.
  std::string_view parameters;
  /// Between its braces.
  std::string_view body;
};

/// The outline of a piece of PTX. It views the text.
struct PtxModule {
  Version version;
  std::optional<Arch> target;
  /// Definitions only.
  std::vector<PtxFunction> functions;
  /// Source files by the number that .loc uses.
  std::map<int, std::string_view> files;
};

bool starts_like_ptx(std::string_view start);
/// Throws Malformed.
PtxModule read_ptx_module(std::string_view text);

}  // namespace warpmend
