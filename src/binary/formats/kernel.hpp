#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "binary/formats/fatbin.hpp"
#include "util/version.hpp"

namespace warpmend {

/// What machine code takes. PTX has no such figures until the driver compiles it.
struct KernelResources {
  std::uint32_t registers = 0;
  /// Static shared memory, without the part that the system reserves.
  std::uint64_t shared_bytes = 0;
  std::uint32_t stack_bytes = 0;
  /// From __launch_bounds__; 0 when there is none.
  std::uint32_t thread_limit = 0;

  auto operator<=>(const KernelResources&) const = default;
};

/// Where an argument lies in a launch's block of parameters.
struct KernelParameter {
  std::uint32_t offset = 0;
  std::uint32_t size = 0;

  bool operator==(const KernelParameter&) const = default;
};

using KernelParameters = std::vector<KernelParameter>;

struct Kernel {
  /// Mangled.
  std::string symbol;
  std::optional<KernelResources> resources;
};

/// What a cubin or a piece of PTX defines.
struct ImageContent {
  std::vector<Kernel> kernels;
  /// Kernels or device functions.
  bool has_functions = false;
  /// The CUDA release that made it, where a cubin says.
  std::optional<Version> toolkit;
};

Result<ImageContent> content_of(const Image& image);

/// The most threads per block that a launch accepts.
std::uint32_t largest_block(const KernelResources& resources, Arch arch);

}  // namespace warpmend
