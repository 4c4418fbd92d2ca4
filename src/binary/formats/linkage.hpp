#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "binary/formats/elf.hpp"
#include "util/text.hpp"

namespace warpmend {

/// What a program or shared library tells the loader.
struct Linkage {
  std::string soname;
  /// The loader that a program names; empty in a library.
  std::string interpreter;
  Strings needed;
  /// As written, with colons and $ORIGIN.
  std::string rpath;
  std::string runpath;
  /// Linked with -z nodefaultlib.
  bool skips_system_folders = false;
  /// The symbol versions, such as GLIBC_2.34, that it needs of each library.
  std::map<std::string, Strings> needed_versions;
  Strings defined_versions;
};

/// Reads the segments, as the loader does, so it needs no section table. Throws Malformed.
Linkage linkage_of(const Elf& elf);

}  // namespace warpmend
