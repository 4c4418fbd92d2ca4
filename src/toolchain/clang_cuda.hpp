#pragma once

#include <optional>

#include "toolchain/toolkit.hpp"

namespace warpmend {

/// How one Clang compiles CUDA, by its own account.
struct ClangCuda {
  /// The toolkit that it finds; empty when it finds none.
  Path toolkit_root;
  Arch default_arch;
  Archs archs;

  /// `toolkit` with this Clang's default, and without the architectures that it does not know.
  Toolkit narrowed(Toolkit toolkit) const;
};

/// `cuda_path` is the value of that option, or empty.
ClangCuda describe_clang_cuda(const Path& clang, const std::string& cuda_path, const Path& folder,
                              const Environment& environment);
/// Where a GCC keeps crtbegin.o, by which Clang finds its C++ library.
std::optional<Path> gcc_install_folder(const Path& gcc, const Environment& environment);

}  // namespace warpmend
