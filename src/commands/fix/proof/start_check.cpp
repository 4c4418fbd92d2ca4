#include "commands/fix/proof/start_check.hpp"

#include <algorithm>

#include "binary/verdict/loader.hpp"
#include "os/mapped_file.hpp"
#include "toolchain/processor.hpp"
#include "trial/masked_failures.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/pattern.hpp"

namespace warpmend {
namespace {

/// Nothing for what does not load on this machine anyway.
std::optional<Linkage> linkage_at(const Path& file) {
  const auto mapped = MappedFile::open(file);
  const auto read = [&] {
    const Elf elf(mapped->bytes());
    return elf.processor() == own_processor.in_reports ? std::optional(linkage_of(elf)) : std::nullopt;
  };
  return mapped ? parse_guarded(read).value_or(std::nullopt) : std::nullopt;
}

/// Wherever the link may have found a library.
Paths folders_of(const CompileCall& link, const MachineView& machine) {
  Paths folders;
  for (const auto& list : link.line.values("-L")) {
    for (const auto& folder : split(list, ",\"")) folders.push_back(absolute_from(link.folder, folder));
  }
  for (const auto& input : link.line.values(""))
    add_unique(folders, absolute_from(link.folder, input).parent_path());
  append(folders, link.environment->paths("LIBRARY_PATH"));
  append(folders, link.environment->paths("LD_LIBRARY_PATH"));
  if (const auto toolkit = machine.toolkit_of(link)) append(folders, toolkit->library_folders);
  const Path host = link.driver().wraps_host_compiler() ? link.line.last("-ccbin") : link.program.native();
  for (const auto* name : {"lib64", "lib"}) {
    if (host.is_absolute()) folders.push_back(real_path(host).parent_path().parent_path() / name);
  }
  std::erase_if(folders,
                [](const Path& folder) { return !folder.is_absolute() || folder.filename() == "stubs"; });
  return folders;
}

/// A machine that only builds has no driver.
bool is_of_the_driver(const Dependency& dependency) {
  static const Pattern name(R"(^lib(?:cuda|nvidia-[\w-]+|nvcuvid|nvoptix)\.so)");
  return name.found_in(dependency.name);
}

class StartCheck {
 public:
  StartCheck(const Workspace* workspace, const Project& project, const MachineView& machine, Proof& proof)
      : workspace_(workspace), project_(project), machine_(machine), proof_(proof) {}

  std::optional<StartFailure> check(const CompileCall& link, const Linkage& linkage) {
    const bool is_program = !linkage.interpreter.empty();
    StartFailure failure{.link = link,
                         .run_path = {.linked_by_nvcc = link.driver().wraps_host_compiler(),
                                      .has_run_path = !linkage.rpath.empty() || !linkage.runpath.empty()}};
    auto& missing = failure.fault.clues.names;
    for (const auto& dependency : unresolved(link, linkage)) {
      const auto folder = folder_with(dependency, link);
      if (!is_program && (folder.empty() || project_.inventory.holds(folder) || !is_cuda_library(dependency)))
        continue;
      missing.push_back(dependency.name);
      if (folder.empty()) continue;
      add_unique(failure.run_path.folders, folder);
      static const Pattern link_name(R"(^lib(.+?)\.so)");
      if (const auto match = link_name.find(dependency.name))
        failure.run_path.link_names.emplace_back((*match)[1]);
    }
    if (missing.empty()) return std::nullopt;
    const auto name = link.output().filename().string();
    failure.fault.finding = {.cause = Cause::shared_library_missing,
                             .rule = "result-cannot-start",
                             .summary = format("The build passes, but {} cannot be loaded: the loader would "
                                               "not find {}, or only one that is too old.",
                                               name, list_in_words(missing)),
                             .evidence = {{format("{} needs {}", name, join(missing, ", "))}}};
    return failure;
  }

 private:
  static bool is_cuda_library(const Dependency& dependency) {
    return dependency.name.starts_with("libcu") || dependency.name.starts_with("libn");
  }

  Path folder_with(const Dependency& dependency, const CompileCall& link) const {
    for (const auto& folder : folders_of(link, machine_)) {
      if (is_file(locate_in(workspace_, folder / dependency.name)) &&
          real_path(folder / dependency.name) != real_path(dependency.path))
        return folder;
    }
    return {};
  }

  /// How a program finds the project's own libraries is the project's affair, so those are looked for in it.
  std::vector<Dependency> unresolved(const CompileCall& link, const Linkage& linkage) {
    auto environment = project_.environment;
    for (Paths own_folders;;) {
      Loader loader(environment, [this](const Path& path) {
        return locate_in(workspace_, absolute_from(project_.folder, path));
      });
      auto failing = loader.resolve(link.output(), linkage, own_processor.in_reports);
      std::erase_if(failing, [](const Dependency& each) {
        return is_of_the_driver(each) || (!each.path.empty() && each.missing_versions.empty());
      });
      const auto known = own_folders.size();
      for (const auto& dependency : failing) {
        const auto folder = folder_with(dependency, link);
        if (!project_.inventory.holds(folder) || has(own_folders, folder) || !is_own(folder)) continue;
        own_folders.push_back(folder);
        environment.prepend("LD_LIBRARY_PATH", folder);
        if (!linkage.interpreter.empty())
          add_unique(proof_.library_path, folder.lexically_relative(project_.folder));
      }
      if (own_folders.size() == known) return failing;
    }
  }

  bool is_own(const Path& path) const {
    return std::ranges::none_of(project_.inventory.borrowed,
                                [&](const Path& each) { return is_within(path, each); });
  }

  const Workspace* workspace_;
  const Project& project_;
  const MachineView& machine_;
  Proof& proof_;
};

}  // namespace

std::optional<StartFailure> check_start(const CapturedBuild& build, const Workspace* workspace,
                                        bool with_libraries, const Project& project,
                                        const MachineView& machine, Proof& proof) {
  StartCheck check(workspace, project, machine, proof);
  for (const auto& call : build.calls) {
    if (call.status != 0 || !call.line.links() || is_probe(call, "", project)) continue;
    const auto linkage = linkage_at(locate_in(workspace, call.output()));
    if (!linkage || (linkage->interpreter.empty() && !with_libraries)) continue;
    if (auto failure = check.check(call, *linkage)) return failure;
  }
  return std::nullopt;
}

}  // namespace warpmend
