#pragma once

#include <optional>
#include <string>

#include "os/files.hpp"
#include "util/version.hpp"

namespace warpmend {

struct PyTorch {
  /// The package's folder.
  Path folder;
  /// "2.5.1+cu124"
  std::string version;
  /// Nothing in a build for the CPU or for ROCm.
  std::optional<Version> cuda;
};

/// The one that `python` would import. It is read, not imported, which would take seconds and may be what
/// fails.
std::optional<PyTorch> find_pytorch(const Environment& environment);

}  // namespace warpmend
