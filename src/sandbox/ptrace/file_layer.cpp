// The layer mirrors the tree. When a trial first adds or removes a name in a folder, that folder is "taken":
// its mirror gets a placeholder for each real entry, and from then on says alone what the folder holds. So
// the kernel can list it, and removing a placeholder removes the file from view. A placeholder is an empty
// file or folder with a mode that no program uses, and means "look at the real one". Placeholder folders also
// lead down to whatever is stored below them.
#include "sandbox/ptrace/file_layer.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>
#include <tuple>
#include <vector>

#include "os/copying.hpp"
#include "util/format.hpp"

namespace warpmend {
namespace {

using Side = LayerEntry::Side;

constexpr mode_t placeholder_mode = S_ISVTX | S_IRWXU;
constexpr std::string_view shared_memory = "/dev/shm";
constexpr int most_links = 40;

/// A folder inherits the set-group bit.
bool is_placeholder(const struct stat& status) { return (status.st_mode & 05777U) == placeholder_mode; }

/// Here the root is the empty string, so that a name can always be added with a slash.
bool lies_in(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

std::string parent_of(const std::string& path) { return path.substr(0, path.empty() ? 0 : path.rfind('/')); }
const char* for_kernel(const std::string& path) { return path.empty() ? "/" : path.c_str(); }
int error_of(int result) { return result == 0 ? 0 : errno; }

void push_names(Strings& pending, std::string_view path) {
  const auto names = split(path, "/");
  pending.insert(pending.end(), names.rbegin(), names.rend());
}

int copy_attributes(const struct stat& real, const std::string& stored) {
  if (geteuid() == 0) std::ignore = lchown(stored.c_str(), real.st_uid, real.st_gid);
  const std::array times{real.st_atim, real.st_mtim};
  utimensat(AT_FDCWD, stored.c_str(), times.data(), AT_SYMLINK_NOFOLLOW);
  const mode_t mode = is_placeholder(real) ? S_IRWXU : real.st_mode & 07777U;
  return S_ISLNK(real.st_mode) ? 0 : error_of(chmod(stored.c_str(), mode));
}

int add_placeholder(const std::string& real, const std::string& stored, unsigned char type) {
  struct stat status{};
  if (type == DT_UNKNOWN && lstat(real.c_str(), &status) == 0) type = IFTODT(status.st_mode);
  int result = 0;
  if (type == DT_DIR) {
    result = mkdir(stored.c_str(), placeholder_mode);
  } else if (type == DT_LNK) {
    result = symlink(link_target(real).c_str(), stored.c_str());
  } else {
    const int file = open(stored.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, placeholder_mode);
    result = file < 0 ? -1 : close(file);
  }
  // A real entry may have gone meanwhile.
  return result == 0 || errno == EEXIST || errno == ENOENT ? 0 : errno;
}

/// A link in /proc may name what has no path, such as a pipe.
bool is_pathless(const LayerEntry& link, std::string_view target) {
  return lies_in(link.seen, "/proc") && (contains(target, ":[") || target.ends_with(" (deleted)"));
}

/// Where a link leads for the process that asks.
std::string target_for(const LayerEntry& link, pid_t asker) {
  const bool is_self = asker != 0 && (link.seen == "/proc/self" || link.seen == "/proc/thread-self");
  return is_self ? std::to_string(asker) : link_target(link.stored).native();
}

}  // namespace

FileLayer::FileLayer(std::string top, std::string memory, Strings shared)
    : top_(std::move(top)), memory_(std::move(memory)), shared_(std::move(shared)) {
  shared_.insert(shared_.end(), {"/proc", "/sys"});
  mkdir(top_.c_str(), placeholder_mode);
}

std::string FileLayer::stored_path(const std::string& seen) const {
  return !memory_.empty() && lies_in(seen, shared_memory) ? memory_ + seen.substr(shared_memory.size())
                                                          : top_ + seen;
}

std::string FileLayer::seen_path(const std::string& stored) const {
  if (!memory_.empty() && lies_in(stored, memory_))
    return std::string(shared_memory) + stored.substr(memory_.size());
  if (stored == top_) return "/";
  return lies_in(stored, top_) ? stored.substr(top_.size()) : stored;
}

bool FileLayer::is_shared(std::string_view seen) const {
  return std::ranges::any_of(shared_, [&](const std::string& folder) { return lies_in(seen, folder); });
}

int FileLayer::look_up(LayerEntry& entry, bool parent_is_ours) const {
  if (entry.seen == top_ || (!memory_.empty() && entry.seen == memory_)) return ENOENT;
  struct stat status{};
  const auto settle = [&](Side side, const std::string& stored, bool exists) {
    entry.side = side;
    entry.stored = stored;
    entry.type = exists ? status.st_mode & S_IFMT : 0;
    entry.is_diverted = entry.is_diverted || side == Side::layer;
    return exists || errno == ENOENT ? 0 : errno;
  };
  const auto* real = for_kernel(entry.seen);
  if (is_shared(entry.seen)) return settle(Side::shared, real, lstat(real, &status) == 0);
  const auto stored = stored_path(entry.seen);
  const bool is_stored = lstat(stored.c_str(), &status) == 0;
  if (is_stored ? !is_placeholder(status) : parent_is_ours) return settle(Side::layer, stored, is_stored);
  const auto own = status;
  const bool is_real = lstat(real, &status) == 0;
  if (is_real || !is_stored) return settle(Side::real, real, is_real);
  status = own;
  return settle(Side::layer, stored, true);
}

tl::expected<LayerEntry, int> FileLayer::find(std::string_view path, bool follows_last_link,
                                              pid_t asker) const {
  const auto seen = seen_path(std::string(path));
  const bool wants_folder = seen.ends_with('/');
  Strings pending;
  push_names(pending, seen);
  std::vector<LayerEntry> trail(1);
  look_up(trail.back(), false);
  bool is_diverted = seen != path;
  for (int links = 0; !pending.empty();) {
    const auto name = std::move(pending.back());
    pending.pop_back();
    const auto& parent = trail.back();
    if (parent.type != S_IFDIR) return tl::unexpected(parent.type == 0 ? ENOENT : ENOTDIR);
    if (name == ".." && trail.size() > 1) trail.pop_back();
    if (name == "." || name == "..") continue;

    LayerEntry entry{.seen = parent.seen + "/" + name};
    if (const int error = look_up(entry, parent.side == Side::layer)) return tl::unexpected(error);
    is_diverted = is_diverted || entry.is_diverted;
    const bool follows = entry.type == S_IFLNK && (follows_last_link || wants_folder || !pending.empty());
    const auto target = follows ? target_for(entry, asker) : "";
    if (target.empty() || is_pathless(entry, target)) {
      trail.push_back(std::move(entry));
      continue;
    }
    if (++links > most_links) return tl::unexpected(ELOOP);
    if (target.starts_with('/')) trail.resize(1);
    push_names(pending, seen_path(target));
  }
  auto& found = trail.back();
  if (wants_folder && found.type != S_IFDIR && found.type != 0) return tl::unexpected(ENOTDIR);
  found.is_diverted = found.is_diverted || is_diverted;
  return std::move(found);
}

int FileLayer::make_way_to(const std::string& folder) const {
  const auto stored = stored_path(folder);
  if (mkdir(stored.c_str(), placeholder_mode) == 0 || errno == EEXIST) return 0;
  if (errno != ENOENT || folder.empty()) return errno;
  const int error = make_way_to(parent_of(folder));
  return error != 0 || mkdir(stored.c_str(), placeholder_mode) == 0 || errno == EEXIST ? error : errno;
}

int FileLayer::take_folder(const std::string& folder) const {
  if (const int error = make_way_to(folder)) return error;
  const auto stored = stored_path(folder);
  struct stat status{};
  if (lstat(stored.c_str(), &status) != 0) return errno;
  if (!is_placeholder(status) || stat(for_kernel(folder), &status) != 0) return 0;
  const auto close_listing = [](DIR* open) { closedir(open); };
  const std::unique_ptr<DIR, decltype(close_listing)> listing(opendir(for_kernel(folder)));
  if (!listing) return errno;
  while (const auto* entry = readdir(listing.get())) {
    const auto real = format("{}/{}", folder, entry->d_name);
    if (real == top_) continue;
    if (const int error = add_placeholder(real, stored_path(real), entry->d_type)) return error;
  }
  // Last, so that until now others have looked at the real folder.
  return copy_attributes(status, stored);
}

int FileLayer::copy_file_up(const std::string& file, bool with_content) const {
  struct stat status{};
  if (lstat(file.c_str(), &status) != 0) return errno;
  if (const int error = make_way_to(parent_of(file))) return error;
  const auto stored = stored_path(file);
  const auto draft = format("{}/.warpmend-{}", parent_of(stored), gettid());
  std::error_code error;
  if (S_ISLNK(status.st_mode)) {
    std::filesystem::copy_symlink(file, draft, error);
  } else if (S_ISREG(status.st_mode) && with_content) {
    std::filesystem::copy_file(file, draft, error);
  } else if (mknod(draft.c_str(), status.st_mode, status.st_rdev) != 0) {
    return errno;
  }
  int result = error ? error.value() : copy_attributes(status, draft);
  if (result == 0) result = error_of(rename(draft.c_str(), stored.c_str()));
  if (result != 0) unlink(draft.c_str());
  return result;
}

int FileLayer::copy_up(LayerEntry& entry, bool with_content) const {
  if (entry.side != Side::real) return 0;
  if (entry.type == 0) return ENOENT;
  if (const int error =
          entry.type == S_IFDIR ? take_folder(entry.seen) : copy_file_up(entry.seen, with_content))
    return error;
  entry = {entry.seen, stored_path(entry.seen), entry.type, Side::layer, true};
  return 0;
}

int FileLayer::copy_tree_up(LayerEntry& entry) const {
  if (const int error = copy_up(entry)) return error;
  if (entry.type != S_IFDIR || entry.side == Side::shared) return 0;
  for (const auto& stored : list_folder(entry.stored)) {
    LayerEntry child{.seen = entry.seen + "/" + stored.filename().string()};
    const int error = look_up(child, true);
    if (const int copying = error != 0 ? error : copy_tree_up(child)) return copying;
  }
  return 0;
}

int FileLayer::take_name(LayerEntry& entry) const {
  if (entry.side == Side::shared) return 0;
  LayerEntry parent{.seen = parent_of(entry.seen)};
  if (const int error = look_up(parent, false)) return error;
  // The mirror is the user's own, and would let them write where they may not.
  if (parent.side == Side::real && faccessat(AT_FDCWD, parent.stored.c_str(), W_OK, AT_EACCESS) != 0)
    return errno;
  if (const int error = copy_up(parent)) return error;
  entry = {entry.seen, stored_path(entry.seen), entry.type, Side::layer, true};
  return 0;
}

}  // namespace warpmend
