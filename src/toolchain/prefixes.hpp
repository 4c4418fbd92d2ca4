#pragma once

#include <string>
#include <vector>

#include "os/files.hpp"

namespace warpmend {

/// A folder that may hold bin/, include/ and lib/.
struct Prefix {
  Path folder;
  /// How it was found: "PATH", "CUDA_HOME", "conda", "pip".
  std::string origin;
};

/// Where `toolchain install` puts things.
Path managed_toolchains_folder(const Environment& environment);

/// Every place where toolkits, compilers and libraries are usually installed, those in use first.
/// The system's own folders are looked for below WARPMEND_SYSTEM_ROOT, which is "/" unless set.
std::vector<Prefix> installation_prefixes(const Environment& environment);

}  // namespace warpmend
