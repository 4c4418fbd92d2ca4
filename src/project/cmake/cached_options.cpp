// A cache does not record who set an entry. Where it is in doubt the entry is kept: repeating what CMake
// would have found anyway makes the line longer, but losing the user's choice makes it wrong.
#include "project/cmake/cached_options.hpp"

#include <algorithm>
#include <map>

#include "util/lists.hpp"
#include "util/pattern.hpp"

namespace warpmend {
namespace {

/// By the constants of CMake's if().
bool is_true(const std::string& value) {
  static const Pattern truth(R"((?i)ON|Y|YES|TRUE|-?[\d.]*[1-9][\d.]*)");
  return truth.matches_whole(value);
}

bool is_default_compiler(const CacheEntry& entry, const Environment& environment) {
  const std::map<std::string, std::string> defaults{{"CMAKE_C_COMPILER", "cc"},
                                                    {"CMAKE_CXX_COMPILER", "c++"},
                                                    {"CMAKE_CUDA_COMPILER", "nvcc"},
                                                    {"CUDA_HOST_COMPILER", "cc"}};
  const auto found =
      defaults.contains(entry.name) ? find_program(defaults.at(entry.name), environment) : std::nullopt;
  return found && real_path(*found) == real_path(entry.value);
}

bool differs_from_cmakes_default(const CacheEntry& entry, const Project& project) {
  static const Pattern chosen(
      R"(CMAKE_(?:BUILD_TYPE|\w+_FLAGS|\w+_COMPILER(?:_LAUNCHER)?|\w+_STANDARD|CUDA_ARCHITECTURES|\w+_PATH|TOOLCHAIN_FILE|INSTALL_PREFIX))"
      R"(|CUDA_(?:HOST_COMPILER|NVCC_FLAGS|TOOLKIT_ROOT_DIR))");
  static const Pattern per_configuration(R"(CMAKE_\w+_FLAGS_[A-Z]+)");
  static const Pattern usual_flags(R"((?:(?:-O[1-3s]|-g|-DNDEBUG) ?)*)");
  if (entry.value.empty() || is_default_compiler(entry, project.environment)) return false;
  if (entry.name == "CMAKE_INSTALL_PREFIX") return entry.value != "/usr/local";
  if (per_configuration.matches_whole(entry.name)) return !usual_flags.matches_whole(entry.value);
  const bool turned_on = entry.type == "BOOL" && is_true(entry.value) && entry.name.starts_with("CMAKE_") &&
                         !contains(entry.name, "COLOR");
  return turned_on || chosen.matches_whole(entry.name);
}

/// The result of a search counts only where CMake would not look by itself.
bool is_unusual_place(const CacheEntry& entry, const Project& project) {
  const Path place = entry.value;
  const auto toolkit = real_path(project.old_cache.value("CMAKE_CUDA_COMPILER")).parent_path().parent_path();
  const Paths usual{"/usr/bin", "/usr/lib", "/usr/lib64",         "/usr/include", "/usr/share",
                    "/bin",     "/lib",     project.build_folder, toolkit};
  return place.is_absolute() && path_exists(place) && !entry.name.starts_with("CUDA_") &&
         std::ranges::none_of(usual, [&](const Path& folder) { return is_within(real_path(place), folder); });
}

bool is_worth_keeping(const CacheEntry& entry, const Project& project, const std::vector<Switch>& switches) {
  if (entry.type == "INTERNAL" || entry.type == "STATIC" || entry.value.ends_with("NOTFOUND")) return false;
  if (entry.from_command_line || entry.type == "UNINITIALIZED") return true;
  const auto declared = std::ranges::find(switches, entry.name, &Switch::name);
  if (declared != switches.end() && !entry.name.starts_with("CMAKE_")) {
    const bool same_truth = entry.type == "BOOL" && !contains(declared->value, "$") &&
                            is_true(declared->value) == is_true(entry.value);
    return !same_truth && declared->value != entry.value;
  }
  if (differs_from_cmakes_default(entry, project)) return true;
  if (entry.name.starts_with("CMAKE_")) return false;
  if (entry.name.starts_with("FETCHCONTENT_") && entry.type == "BOOL")
    return is_true(entry.value) != (entry.name == "FETCHCONTENT_QUIET");
  if (entry.type == "PATH" || entry.type == "FILEPATH") return is_unusual_place(entry, project);
  return project.old_cache.value(entry.name + "-ADVANCED") != "1" && !entry.value.empty() &&
         !entry.name.starts_with("CUDA_");
}

}  // namespace

std::vector<CacheEntry> options_worth_keeping(const Project& project, const std::vector<Switch>& switches) {
  auto entries = project.old_cache.entries();
  std::erase_if(entries,
                [&](const CacheEntry& entry) { return !is_worth_keeping(entry, project, switches); });
  return entries;
}

}  // namespace warpmend
