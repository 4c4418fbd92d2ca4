#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "catalog/catalog.hpp"
#include "os/files.hpp"
#include "util/version.hpp"

namespace warpmend {

/// A toolchain as users write it: cuda@12.4+gcc@13, clang@19+cuda@12.4, gcc@12, or a compiler's path.
struct ToolchainSpec {
  std::optional<Version> cuda;
  std::optional<HostFamily> host;
  Version host_version;
  /// The host compiler is written first, and so compiles the device code too.
  bool host_leads = false;
  Path compiler;

  static Result<ToolchainSpec> parse(std::string_view text);
  std::string text() const;
};

}  // namespace warpmend
