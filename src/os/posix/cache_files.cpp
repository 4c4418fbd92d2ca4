#include "os/cache_files.hpp"

#include <sys/stat.h>

#include <chrono>
#include <tuple>

#include "os/copying.hpp"
#include "util/format.hpp"

namespace warpmend {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::days longest_unused{30};

fs::file_time_type time_of(const Path& file) {
  std::error_code ignored;
  return fs::last_write_time(file, ignored);
}

}  // namespace

Path cache_folder(const Environment& environment) {
  const Path chosen = environment.get("XDG_CACHE_HOME");
  return (chosen.is_absolute() ? chosen : Path(environment.get("HOME")) / ".cache") / "warpmend";
}

std::string stamp_of(const Path& file) {
  return format("{} {} {}", real_path(file).string(), size_of_file(file),
                time_of(file).time_since_epoch().count());
}

bool changed_after(const Path& file, const Path& other) {
  struct stat first{};
  struct stat second{};
  return stat(file.c_str(), &first) == 0 && stat(other.c_str(), &second) == 0 &&
         std::tie(first.st_ctim.tv_sec, first.st_ctim.tv_nsec) >
             std::tie(second.st_mtim.tv_sec, second.st_mtim.tv_nsec);
}

void mark_as_used(const Path& entry) {
  std::error_code ignored;
  fs::last_write_time(entry, fs::file_time_type::clock::now(), ignored);
}

void drop_if_unused(const Path& entry) {
  if (time_of(entry) < fs::file_time_type::clock::now() - longest_unused) remove_tree(entry);
}

}  // namespace warpmend
