#include "sandbox/copy/tree_copy.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "os/copying.hpp"
#include "os/interrupt.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

constexpr std::uintmax_t largest_text = mebibyte;
/// Past these, further files outside the project, and large ones inside it, are linked where that is safe.
constexpr std::uintmax_t bytes_before_linking = 1024 * mebibyte;
constexpr std::size_t files_before_linking = 20'000;
constexpr std::uintmax_t large_file = 32 * mebibyte;
constexpr std::uintmax_t most_copied_bytes = 20 * bytes_before_linking;
constexpr std::size_t most_linked_entries = 1000;

bool is_installation(const Path& folder) {
  return path_exists(folder / "conda-meta") || path_exists(folder / "nvvm") ||
         folder.filename() == "node_modules";
}

class TreeCopier {
 public:
  TreeCopier(const SandboxPlan& plan, Path top)
      : plan_(plan),
        top_(std::move(top)),
        home_(real_path(plan.environment.get("HOME"))),
        hidden_(plan.hidden.begin(), plan.hidden.end()),
        may_link_(plan.kind == SandboxKind::landlock) {}

  Result<TreeCopy> copy() {
    for (const auto* list : {&plan_.folders, &plan_.neighbours}) {
      for (const auto& path : *list) take(path);
    }
    // Copying finds links to more.
    for (std::size_t next = 0; next < result_.copied.size();) {
      const auto path = result_.copied[next++];
      is_project_ = has(plan_.folders, path);
      const auto copied =
          make_folders(copy_of(path.parent_path())).and_then([&] { return copy_entry(path); });
      if (!copied) return fail(copied.error());
    }
    for (const auto& folder : plan_.folders) {
      if (is_crowded(folder)) copy_loose_files(folder, most_copied_bytes);
    }
    if (is_folder(home_)) copy_loose_files(home_, largest_text);
    std::set<Path> above{home_};
    for (auto path : result_.copied) {
      while (path.has_relative_path()) above.insert(path = path.parent_path());
    }
    for (const auto& folder : above) link_the_rest(folder);
    return std::move(result_);
  }

 private:
  Path copy_of(const Path& path) const { return top_ / path.relative_path(); }
  /// Too much lies there to copy it whole.
  bool is_crowded(const Path& folder) const {
    return is_within(home_, folder) || folder == "/tmp" || folder == "/";
  }
  bool is_taken(const Path& path) const {
    return std::ranges::any_of(result_.copied, [&](const Path& each) { return is_within(path, each); });
  }

  void take(const Path& path) {
    if (!is_crowded(path) && !is_taken(path) && path_exists(path)) result_.copied.push_back(path);
  }

  Result<> copy_entry(const Path& path) {
    if (interrupted()) return fail("interrupted");
    if (hidden_.contains(path) || path == plan_.place) return {};
    if (is_link(path)) return copy_link(path);
    if (is_file(path)) return copy_file(path);
    if (!is_folder(path)) return {};
    const bool is_spent = !is_project_ && (files_ > files_before_linking || bytes_ > bytes_before_linking);
    if (may_link_ && (is_spent || is_installation(path)) && !path_exists(copy_of(path)))
      return make_link(path, copy_of(path));
    auto copied = make_folders(copy_of(path));
    // git reads its objects from the real store, and writes new ones to the copy.
    if (path.filename() == "objects" && is_file(path.parent_path() / "HEAD")) {
      return make_folders(copy_of(path / "info")).and_then([&] {
        return write_file(copy_of(path / "info/alternates"), path.string() + "\n");
      });
    }
    for (const auto& entry : list_folder(path)) {
      if (copied && (entry.filename() != "lfs" || path.filename() != ".git")) copied = copy_entry(entry);
    }
    return copied;
  }

  Result<> copy_link(const Path& link) {
    if (is_link(copy_of(link))) return {};
    const auto target = real_path(link);
    const bool is_of_the_system =
        is_within(target, "/usr") || is_within(target, "/dev") || is_installation(target);
    if (may_link_ && is_of_the_system && !is_taken(target)) return make_link(target, copy_of(link));
    if (!is_taken(target) && is_file(target) && is_of_the_system)
      return copy_with_time(target, copy_of(link));
    take(target);
    const auto written = link_target(link);
    const bool holds = written.is_relative() && is_taken(absolute_from(link.parent_path(), written));
    return make_link(holds ? written : copy_of(target), copy_of(link));
  }

  Result<> copy_file(const Path& file) {
    const auto size = size_of_file(file);
    const auto start = read_start(file, 512);
    // What cannot be read, the user's build could not have read either.
    if (path_exists(copy_of(file)) || (size > 0 && start.empty())) return {};
    if (may_link_ && size > large_file && bytes_ + size > bytes_before_linking)
      return make_link(file, copy_of(file));
    ++files_;
    bytes_ += size;
    if (bytes_ > most_copied_bytes) {
      return fail(format("with {} the copy would pass the limit of {} GiB", file.string(),
                         most_copied_bytes / (1024 * mebibyte)));
    }
    if (size <= largest_text && start.find('\0') == std::string::npos) result_.texts.push_back(file);
    if (file.filename() == ".git" && start.starts_with("gitdir:"))
      take_repository(file, trim(start.substr(7)));
    return copy_with_time(file, copy_of(file));
  }

  /// A linked worktree's and a submodule's lie elsewhere.
  void take_repository(const Path& pointer, const Path& named) {
    const auto own = real_path(pointer.parent_path() / named);
    take(real_path(own / trim(read_start(own / "commondir", 4096))));
  }

  void copy_loose_files(const Path& folder, std::uintmax_t largest) {
    if (!make_folders(copy_of(folder))) return;
    for (const auto& entry : list_folder(folder)) {
      if (!is_link(entry) && is_file(entry) && size_of_file(entry) <= largest)
        std::ignore = copy_entry(entry);
    }
  }

  void link_the_rest(const Path& folder) const {
    const auto entries = is_taken(folder) ? Paths() : list_folder(folder);
    for (const auto& entry : entries.size() > most_linked_entries ? Paths() : entries) {
      // Another name for what was copied, such as ~/project for a folder on a larger disk.
      const bool is_alias = is_link(entry) && is_taken(real_path(entry));
      if (!hidden_.contains(entry) && (is_alias || may_link_))
        std::ignore = make_link(is_alias ? copy_of(real_path(entry)) : entry, copy_of(entry));
    }
  }

  const SandboxPlan& plan_;
  Path top_;
  Path home_;
  std::set<Path> hidden_;
  bool may_link_;
  bool is_project_ = true;
  std::size_t files_ = 0;
  std::uintmax_t bytes_ = 0;
  TreeCopy result_;
};

}  // namespace

Result<TreeCopy> copy_tree(const SandboxPlan& plan, const Path& top) { return TreeCopier(plan, top).copy(); }

}  // namespace warpmend
