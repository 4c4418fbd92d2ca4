#include "trial/fresh_checkout.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "os/copying.hpp"
#include "os/process.hpp"
#include "trial/build_products.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/pattern.hpp"

namespace warpmend {
namespace {

constexpr int neighbour_levels = 3;
constexpr std::size_t most_neighbour_entries = 5000;
// Backdating a file copies it.
constexpr std::uintmax_t largest_backdated = 32 * mebibyte;

/// git is asked only when there is something to decide.
class TrackedFiles {
 public:
  explicit TrackedFiles(const Project& project) : project_(project) {}

  /// Whether git tracks `path`, or anything below it.
  bool holds(const Path& path) {
    if (!files_) read();
    const auto below = files_->lower_bound(path.native() + "/");
    return files_->contains(path) || (below != files_->end() && below->starts_with(path.native() + "/"));
  }

 private:
  void read() {
    files_.emplace();
    for (const auto& root : project_.inventory.roots) {
      const auto listed = !path_exists(root / ".git")
                              ? fail("")
                              : run({.arguments = {"git", "-c", "core.fsmonitor=false", "ls-files", "-z",
                                                   "--recurse-submodules"},
                                     .environment = project_.environment,
                                     .folder = root,
                                     .time_limit = Seconds(600),
                                     .output_limit = 1024 * mebibyte,
                                     .keep_stderr = false});
      for (const auto& name : split(listed ? listed->output : "", {"\0", 1}))
        files_->insert(root.native() + "/" + name);
    }
  }

  const Project& project_;
  std::optional<std::set<std::string>> files_;
};

/// The sources, objects and libraries near the top of a folder that is not the project's.
Paths files_near_top(const Path& top) {
  Paths folders{top};
  Paths files;
  for (std::size_t next = 0;
       next < folders.size() && folders.size() + files.size() < most_neighbour_entries;) {
    const auto folder = folders[next++];
    const auto entries = list_folder(folder);
    if (folder.filename().native().starts_with('.') || is_borrowed(folder, entries)) continue;
    for (const auto& entry : entries)
      (is_folder(entry) && !is_link(entry) ? folders : files).push_back(entry);
  }
  return files;
}

class CheckoutSurvey {
 public:
  CheckoutSurvey(const Project& project, const std::string& build_text)
      : project_(project), build_text_(build_text), tracked_(project) {}

  void find_newcomers() {
    const auto& inventory = project_.inventory;
    std::unordered_set<std::string> known;
    for (const auto* list : {&inventory.files, &inventory.folders, &inventory.borrowed})
      known.insert(list->begin(), list->end());
    for (const auto& folder : inventory.folders) {
      for (const auto& entry : list_folder(folder)) {
        if (!known.contains(entry) && !entry.filename().native().starts_with("warpmend-")) leave_out(entry);
      }
    }
    const auto& build = project_.build_folder;
    if (!known.contains(build) && is_configured_folder(build) && !is_file(build / "CMakeLists.txt"))
      leave_out(build);
  }

  void find_products() {
    static const Pattern stamp(R"((?i)stamp|(?:^|[._-])(?:done|built)$)");
    const ProductFinder finder(project_.inventory.files);
    for (const auto& file : project_.inventory.files) {
      const auto origin = finder.origin_of(file);
      const bool is_product = origin == FileOrigin::compiled_here ||
                              (origin == FileOrigin::unknown_binary && is_target(file)) ||
                              (stamp.found_in(file.filename().native()) && size_of_file(file) == 0);
      if (is_product && !tracked_.holds(file)) {
        checkout_.absent.push_back(file);
      } else if (is_product ||
                 (origin == FileOrigin::unknown_binary && size_of_file(file) <= largest_backdated)) {
        checkout_.outdated.push_back(file);
      }
    }
  }

  /// A checkout would find its neighbours as they are, so only what this build makes again is taken away.
  void find_products_in(const Path& neighbour) {
    const auto files = files_near_top(neighbour);
    const ProductFinder finder(files);
    const Pattern enters(
        format(R"((?:-C|\bcd|--directory)[ =]*\S*/{}\b)", Pattern::escape(neighbour.filename().native())));
    const bool is_built_here = enters.found_in(build_text_);
    for (const auto& file : files) {
      if (finder.origin_of(file) == FileOrigin::compiled_here)
        (is_built_here || is_target(file) ? checkout_.absent : checkout_.outdated).push_back(file);
    }
  }

  FreshCheckout take() { return std::move(checkout_); }

 private:
  void leave_out(const Path& path) {
    const auto is_inside = [&](const Path& each) { return is_within(path, each); };
    if (!tracked_.holds(path)) {
      if (path != project_.build_folder || std::ranges::none_of(checkout_.absent, is_inside))
        checkout_.absent.push_back(path);
    } else if (!is_link(path)) {
      for (const auto& entry : list_folder(path)) leave_out(entry);
    }
  }

  bool is_target(const Path& file) const {
    const auto name = file.filename().string();
    return contains(build_text_, name) &&
           Pattern(format(R"((?m)^(?:[^\s:=#]*/)?{0} *:|\s-o *(?:\S*/)?{0}(?:\s|$))", Pattern::escape(name)))
               .found_in(build_text_);
  }

  const Project& project_;
  const std::string& build_text_;
  TrackedFiles tracked_;
  FreshCheckout checkout_;
};

/// The virtual environment that pip would install into.
Path python_environment(const Environment& environment) {
  for (const auto* name : {"pip", "python", "python3"}) {
    const auto prefix = find_program(name, environment).value_or("").parent_path().parent_path();
    if (!prefix.empty() && is_file(prefix / "pyvenv.cfg")) return real_path(prefix);
  }
  return {};
}

}  // namespace

FreshCheckout fresh_checkout(const Project& project, const Paths& neighbours, const std::string& build_text) {
  CheckoutSurvey survey(project, build_text);
  survey.find_newcomers();
  survey.find_products();
  for (const auto& neighbour : neighbours) survey.find_products_in(neighbour);
  return survey.take();
}

Paths neighbours_named_in(std::string_view text, const Project& project) {
  static const Pattern path_part(R"(/([\w.+-]+))");
  static const Pattern of_the_system(
      "/(?:usr|lib(?:32|64)?|s?bin|etc|var|opt|dev|proc|sys|run|tmp|home|mnt|boot)");
  static const Pattern installs_python(R"(\bpip[\d.]*\b|setup\.py)");
  std::set<std::string_view> names;
  for (const auto& match : path_part.find_all(text)) names.insert(match[1]);
  const auto home = real_path(project.environment.get("HOME"));
  std::set<Path> folders{home};
  for (auto above : project.inventory.roots) {
    for (int level = 0; level <= neighbour_levels; ++level, above = above.parent_path())
      folders.insert(above);
  }
  Paths neighbours;
  if (installs_python.found_in(text)) {
    names.insert(".local");
    if (const auto prefix = python_environment(project.environment); !prefix.empty())
      neighbours.push_back(prefix);
  }
  for (const auto& folder : folders) {
    for (const auto& entry : list_folder(folder)) {
      if (!names.contains(entry.filename().native()) || of_the_system.matches_whole(entry.native())) continue;
      const auto real = real_path(entry);
      const auto leads_to = [&](const Path& root) { return is_within(root, real); };
      const bool is_listed = project.inventory.holds(real) && !has(project.inventory.borrowed, real);
      if (!is_listed && !leads_to(home) && std::ranges::none_of(project.inventory.roots, leads_to))
        add_unique(neighbours, entry);
    }
  }
  return neighbours;
}

}  // namespace warpmend
