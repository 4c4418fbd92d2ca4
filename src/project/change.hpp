#pragma once

#include <string>
#include <variant>
#include <vector>

#include "capture/compile_call.hpp"
#include "compiler/device_targets.hpp"
#include "edit/patch.hpp"
#include "toolchain/host_compiler.hpp"
#include "toolchain/libraries.hpp"
#include "toolchain/toolkit.hpp"

namespace warpmend {

// What may be changed about a build, in terms that no build system has a say in.

struct UseToolkit {
  Toolkit toolkit;
  /// The roots of the machine's other toolkits, which the build must stop naming.
  Paths other_roots;
};

struct UseHostCompiler {
  HostCompiler compiler;
  bool behind_nvcc = true;
  /// For the plain C and C++ sources too, not only behind nvcc.
  bool for_all_sources = false;
};

struct AddIncludes {
  struct Include {
    Path file;
    /// As it is to be written: cstdio in C++, stdio.h in C.
    std::string header;
    bool operator==(const Include&) const = default;
  };
  std::vector<Include> includes;
  /// Whether nvcc, rather than the host compiler alone, met the error.
  bool in_cuda = true;
};

struct SetStandard {
  int year = 17;
  bool in_cuda = true;
};

struct AddCudaFlags {
  Strings flags;
};

struct ReplaceFlag {
  std::string flag;
  /// Empty to remove it.
  Strings replacement;
};

/// Lets device code call across files.
struct LinkDeviceCode {
  /// The objects are relocatable already, and only the device link is missing.
  bool link_step_only = false;
};

struct UseLibrary {
  std::string name;
  LibraryPlace place;
  /// Set when the build does not link it at all: what -l takes.
  std::string link_name;
  bool linked_by_nvcc = false;
  /// It was missed by a search at configure time, not by a compiler.
  bool at_configure = false;
  /// The cache variables that CMake's search left NOTFOUND.
  Strings unset_variables;
};

/// Writes into what is linked where the loader finds its libraries.
struct SetRunPath {
  Paths folders;
  /// As -l takes them.
  Strings link_names;
  bool linked_by_nvcc = false;
  /// The link sets one already, and then the linker ignores LD_RUN_PATH.
  bool has_run_path = false;

  /// With colons between the folders.
  std::string path() const;
};

struct LimitJobs {
  int jobs = 1;
};

/// One of the project's own options.
struct SetSwitch {
  std::string name;
  std::string value;
};

/// An environment variable that the build needs, or with no value, one that misleads the compiler.
struct SetVariable {
  std::string name;
  std::string value;
};

/// A port.
struct EditSources {
  EditedFiles edits;
};

/// For the plain C or the plain C++ sources.
struct AddHostFlags {
  Strings flags;
  bool is_for_c = false;

  std::string variable() const { return is_for_c ? "CFLAGS" : "CXXFLAGS"; }
  bool is_for(const CompileCall& call) const;
};

/// Asks pkg-config for another name.
struct RenamePackage {
  std::string name;
  std::string new_name;
};

struct AddPipOption {
  std::string option;
};

using Change = std::variant<TargetEdit, UseToolkit, UseHostCompiler, AddIncludes, SetStandard, AddCudaFlags,
                            ReplaceFlag, LinkDeviceCode, UseLibrary, SetRunPath, LimitJobs, SetSwitch,
                            SetVariable, EditSources, AddHostFlags, RenamePackage, AddPipOption>;

}  // namespace warpmend
