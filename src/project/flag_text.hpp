#pragma once

#include <string>
#include <string_view>

#include "project/change.hpp"

namespace warpmend {

// Each rewrites a piece of a command line or a whole build file.

/// Points paths into any other toolkit, and into one that is not there, at the new one.
std::string reroot_toolkit_paths(std::string_view text, const UseToolkit& change);
/// Sets every pinned C++ standard: -std=c++11, CMAKE_CUDA_STANDARD 11, cuda_std=c++11.
std::string set_standard(std::string_view text, const SetStandard& change);
std::string replace_flag(std::string_view text, const ReplaceFlag& change);
/// Adds `flags` to each command that links with the host compiler.
std::string extend_host_links(std::string_view text, const Strings& flags);
/// Puts the linker's option after each -l that names one of the libraries.
std::string add_run_path(std::string_view text, const SetRunPath& change);
/// Adds `flags` to each command that compiles CUDA.
std::string extend_cuda_commands(std::string_view text, CompilerKind compiler, const Strings& flags);
/// Has nvcc do each link that the host compiler did.
std::string link_with_nvcc(std::string_view text);
/// Adds the flags to each call of that language's compiler, and to the first value of its variable.
std::string extend_host_compiles(std::string_view text, const AddHostFlags& change);
std::string rename_package(std::string_view text, const RenamePackage& change);

}  // namespace warpmend
