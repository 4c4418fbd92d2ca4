#include "binary/verdict/dependency_findings.hpp"

#include <map>

#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/pattern.hpp"
#include "util/shell_quote.hpp"

namespace warpmend {
namespace {

bool comes_with_driver(const std::string& name) {
  return name.starts_with("libcuda.so") || name.starts_with("libnvidia-") || name.starts_with("libnvcuvid");
}

Evidence evidence_for(const Dependency& dependency) {
  const auto needer = dependency.needed_by.empty() ? "" : ", needed by " + dependency.needed_by;
  if (dependency.path.empty()) return {format("{} => not found{}", dependency.name, needer)};
  return {format("{} => {} (through {}){}", dependency.name, dependency.path.string(),
                 dependency.found_through, needer)};
}

Remedy remedy_for_missing(const Dependency& missing, const Surroundings& surroundings) {
  if (comes_with_driver(missing.name)) {
    return {
        .summary = format(
            "{} comes with the NVIDIA driver: run on a machine that has one, or give the container the GPU.",
            missing.name)};
  }
  auto elsewhere = surroundings.in_same_package(missing.name);
  if (elsewhere.empty()) elsewhere = surroundings.on_this_machine(missing.name);
  if (elsewhere.empty())
    return {.summary = format("Install the package or load the module that has {}.", missing.name)};
  return {.summary = format("{} is on this machine, where the loader does not look:", missing.name),
          .command = format("export LD_LIBRARY_PATH={}${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}",
                            shell_quote(absolute_from(current_folder(), elsewhere).parent_path().string()))};
}

std::optional<Finding> missing_finding(const std::string& file_name,
                                       const std::vector<Dependency>& dependencies,
                                       const Surroundings& surroundings) {
  Finding finding{.cause = Cause::shared_library_missing, .rule = "library-not-found"};
  Strings names;
  bool all_in_package = true;
  for (const auto& dependency : dependencies) {
    if (!dependency.path.empty() || !dependency.was_sought) continue;
    names.push_back(dependency.name);
    finding.evidence.push_back(evidence_for(dependency));
    all_in_package = all_in_package && !surroundings.in_same_package(dependency.name).empty();
    if (surroundings.is_packed || finding.remedies.size() == 4) continue;
    auto remedy = remedy_for_missing(dependency, surroundings);
    if (remedy.command.empty() || !has(mapped(finding.remedies, &Remedy::command), remedy.command)) {
      finding.remedies.push_back(std::move(remedy));
    }
  }
  if (names.empty()) return std::nullopt;
  const auto libraries = list_in_words(names);
  finding.summary = format("{} cannot be loaded: the loader does not find {}.", file_name, libraries);
  if (surroundings.is_packed) {
    finding.severity = Severity::note;
    finding.summary = format("{} needs {} from other packages.", file_name, libraries);
  } else if (all_in_package) {
    finding.severity = Severity::note;
    finding.summary =
        format("{} loads only after {}, which the loader does not find by itself.", file_name, libraries);
  }
  return finding;
}

Finding stub_finding(const std::string& file_name, const Dependency& stub) {
  return {.cause = Cause::driver_mismatch,
          .rule = "stub-library",
          .summary =
              format("{} would load a stub of {}. Stubs are for linking only, and every call to one fails.",
                     file_name, stub.name),
          .evidence = {evidence_for(stub)},
          .remedies = {stub_remedy(stub)}};
}

Finding version_finding(const std::string& file_name, const Dependency& dependency) {
  return {
      .cause = Cause::library_version_mismatch,
      .rule = "symbol-version-missing",
      .summary = format("{} cannot be loaded: the {} that the loader finds lacks version {}.", file_name,
                        dependency.name, list_in_words(dependency.missing_versions)),
      .evidence = {evidence_for(dependency)},
      .remedies = {{.summary = dependency.missing_versions.front().starts_with("GLIBC_")
                                   ? "Rebuild it on this system or an older one, or run it in a container."
                                   : format("Put the {} that it was built with first on the search path.",
                                            dependency.name)}}};
}

std::vector<Finding> twin_findings(const std::string& file_name,
                                   const std::vector<Dependency>& dependencies) {
  static const Pattern cuda_library(
      R"(^(lib(?:cudart|cublas|cufft|curand|cusparse|cusolver|cudnn|nvrtc|nvJitLink|nccl))(?:-[0-9a-f]+)?\.so\.(\d+))");
  std::map<std::string, std::map<std::string, const Dependency*>> majors_by_library;
  for (const auto& dependency : dependencies) {
    if (const auto match = cuda_library.find(dependency.name)) {
      majors_by_library[std::string((*match)[1])].emplace((*match)[2], &dependency);
    }
  }
  std::vector<Finding> findings;
  for (const auto& [library, majors] : majors_by_library) {
    if (majors.size() < 2) continue;
    const bool is_runtime = library == "libcudart";
    const auto names = mapped(majors, [](const auto& entry) { return entry.second->name; });
    findings.push_back(
        {.cause = is_runtime ? Cause::mixed_toolkits : Cause::library_version_mismatch,
         .severity = Severity::warning,
         .rule = is_runtime ? "two-runtimes" : "two-library-versions",
         .summary = format(
             "{} loads {} at once: {}. What one of them creates or registers is unknown to the other.",
             file_name, is_runtime ? "two CUDA runtimes" : "two versions of a library", list_in_words(names)),
         .evidence = mapped(majors, [](const auto& entry) { return evidence_for(*entry.second); }),
         .remedies = {{.summary = "Build all its parts against one toolkit."}}});
  }
  return findings;
}

}  // namespace

Remedy stub_remedy(const Dependency& stub) {
  const auto folder = stub.path.parent_path().string();
  if (stub.found_through == "LD_LIBRARY_PATH") {
    return {.summary =
                format("Take {} out of LD_LIBRARY_PATH. For linking it belongs in LIBRARY_PATH or after -L.",
                       folder)};
  }
  if (stub.found_through.ends_with("PATH")) {
    return {.summary = format("Link again without {} in the {}: name it with -L or -Wl,-rpath-link.", folder,
                              stub.found_through)};
  }
  return {.summary = format("Remove {}, or take its folder out of /etc/ld.so.conf.d, and run ldconfig.",
                            stub.path.string())};
}

std::vector<Finding> dependency_findings(const std::string& file_name,
                                         const std::vector<Dependency>& dependencies,
                                         const Surroundings& surroundings) {
  std::vector<Finding> findings;
  if (auto missing = missing_finding(file_name, dependencies, surroundings))
    findings.push_back(std::move(*missing));
  for (const auto& dependency : dependencies) {
    if (dependency.is_stub) findings.push_back(stub_finding(file_name, dependency));
    if (!dependency.missing_versions.empty()) findings.push_back(version_finding(file_name, dependency));
  }
  append(findings, twin_findings(file_name, dependencies));
  return findings;
}

}  // namespace warpmend
