#pragma once

#include <string>
#include <string_view>

#include "project/change.hpp"

namespace warpmend {

/// Whether a variable's name says that it holds GPU architectures: CUDA_ARCH, SMS, GPU_COMPUTE_CAPABILITY.
bool is_architecture_name(std::string_view name);

/// Rewrites -gencode, -arch and their like in a piece of a command line, Makefile, CMake file or Python list.
std::string retarget_flags(std::string_view text, const TargetEdit& change);

/// Rewrites a bare list, keeping its style: `35 50 60`, `60-real;70`, `3.5;8.0+PTX`, `native`.
std::string retarget_list(std::string_view text, const TargetEdit& change);

/// Rewrites both in a whole build file. Bare numbers change only where an architecture variable is set.
std::string retarget_file(std::string_view text, const TargetEdit& change);

/// For CMAKE_CUDA_ARCHITECTURES: `75-real;86`.
std::string cmake_architecture_list(const TargetEdit& change);
/// For TORCH_CUDA_ARCH_LIST: `7.5;8.6+PTX`.
std::string torch_architecture_list(const TargetEdit& change);

}  // namespace warpmend
