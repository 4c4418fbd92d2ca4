#include "os/scratch.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cstdlib>
#include <mutex>
#include <set>

#include "util/format.hpp"
#include "util/shell_quote.hpp"

namespace warpmend {
namespace {

bool suits_programs(const Path& folder) {
  struct statvfs mount{};
  return shell_quote(folder.native()) == folder.native() &&
         folder.native().find_first_of(":%,=") == std::string::npos && statvfs(folder.c_str(), &mount) == 0 &&
         (mount.f_flag & ST_NOEXEC) == 0;
}

/// Beside the folder. Its owner holds the lock, and writes `owner_mark()` in it once it does.
Path lock_of(const Path& folder) { return folder.native() + ".lock"; }

/// A lock on a shared file system may be unknown to other machines, so each removes only its own folders.
std::string owner_mark() {
  utsname names{};
  uname(&names);
  return format("warpmend scratch folder on {}\n", names.nodename);
}

void remove_abandoned(const Path& parent) {
  for (const auto& file : glob_in(parent, "warpmend-??????.lock")) {
    const Descriptor lock(open(file.c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
    struct stat status{};
    if (!lock || fstat(lock.get(), &status) != 0 || status.st_uid != geteuid() ||
        read_start(file, 256) != owner_mark() || flock(lock.get(), LOCK_EX | LOCK_NB) != 0)
      continue;
    remove_tree(parent / file.stem());
    remove_tree(file);
  }
}

bool is_first_use_of(const Path& parent) {
  static std::mutex mutex;
  static std::set<Path> used;
  const std::scoped_lock lock(mutex);
  return used.insert(parent).second;
}

}  // namespace

Scratch::Scratch(Path path)
    : path_(std::move(path)),
      lock_(open(lock_of(path_).c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) {
  if (lock_ && flock(lock_.get(), LOCK_EX | LOCK_NB) == 0) write_all(lock_.get(), owner_mark());
}

Result<Scratch> Scratch::create_in(const Path& parent) {
  if (is_first_use_of(parent)) remove_abandoned(parent);
  auto name = (parent / "warpmend-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) {
    return fail(ErrorKind::system,
                format("cannot create a scratch folder in {}: {}", parent.string(), last_system_error()));
  }
  return Scratch(name);
}

Result<Scratch> Scratch::create(const Environment& environment) {
  for (const auto& place : Strings{environment.get("TMPDIR"), "/tmp", "/var/tmp", environment.get("HOME")}) {
    if (place.empty() || !suits_programs(real_path(place))) continue;
    if (auto scratch = create_in(real_path(place))) return scratch;
  }
  return fail("no place for scratch files: set TMPDIR to a writable folder that is not mounted noexec");
}

Scratch::~Scratch() {
  if (path_.empty()) return;
  remove_tree(path_);
  if (lock_) remove_tree(lock_of(path_));
}

}  // namespace warpmend
