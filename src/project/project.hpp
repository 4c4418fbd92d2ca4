#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "capture/compile_call.hpp"
#include "project/cmake/cmake_cache.hpp"
#include "project/inventory.hpp"
#include "project/recipe.hpp"

namespace warpmend {

/// The outermost tool that the user's line drives. `script` also covers compilers called directly.
enum class BuildSystem : std::uint8_t { cmake, meson, make, python, script };

/// A project and the way that the user builds it.
struct Project {
  /// Where the command starts.
  Path folder;
  std::string typed_command;
  Environment environment;
  BuildSystem system = BuildSystem::script;
  /// What the build compiles CUDA with.
  CompilerKind cuda_compiler = CompilerKind::nvcc;
  Inventory inventory;
  /// For CMake and Meson. Either may be unknown.
  Path source_folder;
  Path build_folder;
  /// The build folder's settings from before the command ran: CMake's cache, or Meson's cmd_line.txt.
  CMakeCache old_cache;
  std::string old_meson_options;
  /// Where the build was seen to work and to find its sources.
  Paths active_folders;
  /// The files that say how to build: those that govern the active folders, and all of them.
  Paths near_build_files;
  Paths build_files;

  /// Looks at the project before anything runs, so that what the build then writes is not taken for source.
  static Project survey(const Recipe& recipe, const Environment& environment);
  /// Completes the picture from what the build did.
  void learn_from(const Recipe& recipe, const std::vector<CompileCall>& calls);

  const CompilerDriver& cuda_driver() const { return CompilerDriver::of(cuda_compiler); }
  Paths sources() const;
  /// Whether `file` is the project's own, so that a patch may change it.
  bool owns(const Path& file) const;
};

bool is_cmake_configure(const ShellStep& step);
bool is_meson_setup(const ShellStep& step);
bool is_make(const ShellStep& step);
/// pip or setup.py, however it is started.
bool is_python_build(const ShellStep& step);
bool is_build_file_name(const Path& file);

}  // namespace warpmend
