#pragma once

#include <string>
#include <vector>

#include "capture/compile_call.hpp"
#include "toolchain/chosen_toolchain.hpp"

namespace warpmend {

/// How a captured compile is changed. What is empty stays as the build has it.
struct CompilerChoice {
  Path nvcc;
  Path cuda_root;
  Path cuda_headers;
  Path cuda_libraries;
  Path cxx;
  Path cc;
  /// Another toolkit's, to assemble this one's PTX.
  Path ptxas;
  /// sm_90, in the place of whatever the build names.
  std::string arch;
  Strings flags;
  Strings dropped_flags;
  /// A folder for the command, the preprocessed source and the PTX of each file.
  Path evidence;

  static CompilerChoice of(const ChosenToolchain& toolchain);
  /// Equal for choices that compile alike.
  std::string identity() const;
  bool operator==(const CompilerChoice&) const = default;
};

/// What the wrapper does with each compiler call of a build.
struct CompilerOverride {
  /// For configure checks, links, and every source but `other_files`.
  CompilerChoice usual;
  CompilerChoice other;
  Paths other_files;
  /// Where objects are kept between builds, so that a file is compiled once for each choice. May be empty.
  Path objects;

  bool operator==(const CompilerOverride&) const = default;
};

/// The program and arguments that `call` becomes.
Strings overridden_arguments(const CompileCall& call, const CompilerChoice& choice);

/// The file's own name, or "2-main.cu" for the second of that name among `files`.
Path distinct_name(const Path& file, const Paths& files);

/// Points the variables that build systems and tests read at the toolchain.
void select_toolchain(Environment& environment, const ChosenToolchain& toolchain);

}  // namespace warpmend
