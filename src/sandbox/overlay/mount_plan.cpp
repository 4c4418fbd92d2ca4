// An overlay covers one mount, and in a user namespace only a folder with no mount below it. There each
// folder on the way to a mount, "/" first, is rebuilt in the scratch folder, and its entries are mounted one
// by one.
#include "sandbox/overlay/mount_plan.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "os/copying.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/pattern.hpp"

namespace warpmend {
namespace {

// Past this many entries, such as a cluster's homes, a folder with mounts below it is read-only instead.
constexpr std::size_t most_rebuilt_entries = 500;

bool is_read_only(const Path& path) {
  struct statvfs status{};
  return statvfs(path.c_str(), &status) == 0 && (status.f_flag & ST_RDONLY) != 0;
}

/// An overlay shows the upper folder's permissions and owner.
void make_folder_like(const Path& real, const Path& copy) {
  struct stat status{};
  if (stat(real.c_str(), &status) != 0 || mkdir(copy.c_str(), S_IRWXU) != 0) return;
  if (may_mount()) std::ignore = chown(copy.c_str(), status.st_uid, status.st_gid);
  chmod(copy.c_str(), (status.st_mode & 07777U) | S_IRWXU);
}

class MountPlanner {
 public:
  MountPlanner(const SandboxPlan& plan, Path root, Path memory)
      : plan_(plan),
        root_(std::move(root)),
        memory_(std::move(memory)),
        mount_points_(mount_points_in(read_start("/proc/self/mountinfo", 64 * mebibyte))) {}

  Result<std::vector<Mount>> plan() {
    if (auto made = make_folders(root_); !made) return fail(made.error());
    cover("/");
    // Shared memory has to stay in memory, or CUDA cannot pin it.
    if (!memory_.empty()) add_overlay("/dev/shm", memory_);
    for (const auto& folder : plan_.shared) add(Mount::Kind::writable, folder);
    // A user namespace knows one owner, and the kernel cannot copy up the folders of any other.
    Paths written{real_path(plan_.environment.get("HOME")), "/var/tmp"};
    append(written, plan_.folders);
    append(written, plan_.neighbours);
    for (const auto& path : written) {
      if (is_folder(path) &&
          std::ranges::none_of(plan_.hidden, [&](const Path& each) { return is_within(path, each); }))
        upper_folder(path);
    }
    for (const auto& path : plan_.hidden) {
      if (const auto hidden = hide(path); !hidden) return fail(hidden.error());
    }
    // A socket cannot be reached through an overlay.
    if (const Path agent = plan_.environment.get("SSH_AUTH_SOCK"); agent.is_absolute() && !is_folder(agent))
      add(Mount::Kind::read_only, real_path(agent));
    return mounts_;
  }

 private:
  Path inside(const Path& path) const { return root_ / path.relative_path(); }
  void add(Mount::Kind kind, const Path& path) { mounts_.push_back({kind, path, inside(path)}); }

  void add_overlay(const Path& folder, const Path& store) {
    const auto upper = store / format("upper{}", uppers_.size());
    const auto work = store / format("work{}", uppers_.size());
    make_folder_like(folder, upper);
    mkdir(work.c_str(), S_IRWXU);
    uppers_[folder] = upper;
    mounts_.push_back(
        {Mount::Kind::overlay, folder, inside(folder),
         format("lowerdir=.,upperdir={},workdir={},userxattr,volatile", upper.string(), work.string())});
  }

  /// The nearest mounts below a folder.
  Paths mounts_below(const Path& folder) const {
    Paths below;
    for (const auto& point : mount_points_) {
      if (point != folder && is_within(point, folder) && (below.empty() || !is_within(point, below.back())))
        below.push_back(point);
    }
    return below;
  }

  void cover(const Path& path) {
    if (path == "/proc") {
      add(Mount::Kind::writable, path);
      return;
    }
    const auto below = mounts_below(path);
    // Devices and sockets work on a read-only mount.
    if (path == "/dev" || path == "/sys" || path == "/run" || !is_folder(path) ||
        (below.empty() && is_read_only(path))) {
      add(Mount::Kind::read_only, path);
    } else if (below.empty() || may_mount()) {
      add_overlay(path, plan_.place);
      for (const auto& point : below) cover(point);
    } else {
      rebuild(path);
    }
  }

  void rebuild(const Path& folder) {
    const auto entries = list_folder(folder);
    if (entries.empty() || entries.size() > most_rebuilt_entries) {
      add(Mount::Kind::read_only, folder);
      return;
    }
    rebuilt_.push_back(folder);
    for (const auto& entry : entries) {
      if (has(plan_.hidden, entry)) continue;
      if (is_link(entry)) {
        std::ignore = make_link(link_target(entry), inside(entry));
        continue;
      }
      const auto point = inside(entry);
      if ((is_folder(entry) ? mkdir(point.c_str(), 0755) : mknod(point.c_str(), S_IFREG | 0644, 0)) == 0)
        cover(entry);
    }
  }

  /// Makes the counterpart of `folder` in the overlay that holds it. Empty when none does.
  Path upper_folder(const Path& folder) {
    if (const auto known = uppers_.find(folder); known != uppers_.end()) return known->second;
    if (!folder.has_relative_path() || has(mount_points_, folder)) return {};
    const auto parent = upper_folder(folder.parent_path());
    if (parent.empty()) return {};
    make_folder_like(folder, parent / folder.filename());
    return uppers_[folder] = parent / folder.filename();
  }

  /// By a whiteout, which costs the same however much a folder holds.
  Result<> hide(const Path& path) {
    if (has(rebuilt_, path.parent_path())) return {};
    const auto upper = upper_folder(path.parent_path());
    if (upper.empty() || mknod((upper / path.filename()).c_str(), S_IFCHR, 0) == 0 || errno == EEXIST)
      return {};
    return fail(format("cannot hide {} from the trial: {}", path.string(), last_system_error()));
  }

  const SandboxPlan& plan_;
  Path root_;
  Path memory_;
  Paths mount_points_;
  Paths rebuilt_;
  std::map<Path, Path> uppers_;
  std::vector<Mount> mounts_;
};

}  // namespace

Paths mount_points_in(std::string_view mountinfo) {
  static const Pattern escaped(R"(\\([0-3][0-7][0-7]))");
  const auto unescape = [](const Match& match) {
    return std::string(1, static_cast<char>(std::stoi(std::string(match[1]), nullptr, 8)));
  };
  Paths points;
  for (const auto line : lines_of(mountinfo)) {
    if (const auto fields = split(line, " "); fields.size() > 4)
      points.emplace_back(escaped.replace(fields[4], unescape));
  }
  std::ranges::sort(points);
  points.erase(std::ranges::unique(points).begin(), points.end());
  return points;
}

Result<std::vector<Mount>> plan_mounts(const SandboxPlan& plan, const Path& root, const Path& memory) {
  return MountPlanner(plan, root, memory).plan();
}

}  // namespace warpmend
