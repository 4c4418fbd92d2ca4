#pragma once

#include <optional>
#include <string>
#include <vector>

#include "toolchain/prefixes.hpp"
#include "util/version.hpp"

namespace warpmend {

struct InstalledLibrary {
  /// "NCCL", "Open MPI"
  std::string name;
  std::optional<Version> version;
  /// The library, or for MPI its launcher.
  Path path;
};

/// NCCL, cuDNN and cuBLAS: every copy below `prefixes`, in their order.
std::vector<InstalledLibrary> find_installed_libraries(const std::vector<Prefix>& prefixes);
/// The MPI on PATH.
std::optional<InstalledLibrary> find_mpi(const Environment& environment);

}  // namespace warpmend
