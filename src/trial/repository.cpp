#include "trial/repository.hpp"

#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {

Repository::Repository(Path top, Environment environment)
    : top_(std::move(top)), environment_(std::move(environment)) {
  // Set while a hook runs, they would lead git to another repository.
  for (const auto* name :
       {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"})
    environment_.unset(name);
  environment_.set("GIT_OPTIONAL_LOCKS", "0");
  environment_.set("GIT_LFS_SKIP_SMUDGE", "1");
}

Result<std::string> Repository::git(const Workspace* workspace, const Strings& arguments) const {
  Command command{.arguments = {"git", "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "-c",
                                "core.warnAmbiguousRefs=false"},
                  .environment = environment_,
                  .folder = top_,
                  .time_limit = Seconds(600),
                  .output_limit = 256 * mebibyte};
  append(command.arguments, arguments);
  return (workspace ? workspace->run(command) : run(command))
      .and_then([](Finished finished) -> Result<std::string> {
        if (finished.succeeded()) return std::move(finished.output);
        return fail(
            format("git {}: {}", finished.describe(), shortened(join(split(finished.output), " "), 300)));
      });
}

Result<Repository> Repository::around(const Path& folder, const Environment& environment) {
  return Repository(folder, environment)
      .ask({"rev-parse", "--show-toplevel"})
      .map([&](const std::string& top) {
        return Repository(real_path(top.substr(0, top.size() - 1)), environment);
      });
}

Result<std::string> Repository::resolve(const std::string& revision) const {
  const auto name = ask({"rev-parse", "--verify", "--quiet", revision + "^{commit}"});
  if (!name || revision.starts_with('-'))
    return fail(format("{} has no commit \"{}\"", top_.string(), revision));
  return std::string(trim(*name));
}

std::string Repository::title(const std::string& commit) const {
  return std::string(
      trim(ask({"show", "--no-patch", "--no-show-signature", "--format=%h %s", commit}).value_or(commit)));
}

Result<std::string> Repository::changes_of(const std::string& commit) const {
  return ask({"diff-tree", "--patch", commit + "^", commit});
}

Result<> Repository::check_out(const std::string& commit, const Workspace& workspace) const {
  const auto& sandbox = workspace.sandbox();
  // A copy that lacks the repository would have git work on the real one.
  if (sandbox.moves_files() && sandbox.to_trial((top_ / ".git").native()) == top_ / ".git")
    return fail(format("{} is too large to copy", top_.string()));
  if (const auto done = git(&workspace, {"checkout", "--quiet", "--force", "--detach", commit}); !done)
    return fail(done.error());
  // A submodule that lacks the commit stays as it is, and the build shows whether that matters.
  if (is_file(sandbox.locate(top_ / ".gitmodules")))
    std::ignore =
        git(&workspace, {"submodule", "update", "--no-fetch", "--force", "--checkout", "--recursive"});
  if (!sandbox.moves_files()) return {};
  return git(&workspace, {"ls-files", "-z"}).map([&](const std::string& names) {
    for (const auto& name : split(names, {"\0", 1})) sandbox.rewrite_paths_in(top_ / name);
  });
}

}  // namespace warpmend
