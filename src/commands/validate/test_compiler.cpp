#include "commands/validate/test_compiler.hpp"

#include <algorithm>

#include "os/process.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

bool leads(const ChosenToolchain& toolchain, HostFamily family) {
  return toolchain.host_leads && toolchain.host.family == family;
}

bool uses_nvcc(const ChosenToolchain& toolchain) { return toolchain.toolkit && !toolchain.host_leads; }

const CompilerDriver& driver_of(const ChosenToolchain& toolchain) {
  return uses_nvcc(toolchain) ? nvcc_driver() : CompilerDriver::of(toolchain.host.family);
}

Strings start_of_line(const ChosenToolchain& toolchain, ProgrammingModel model, BuildVariant variant,
                      const Archs& targets) {
  const auto& driver = driver_of(toolchain);
  const auto toolkit = toolchain.toolkit ? std::optional(toolchain.toolkit->place()) : std::nullopt;
  const bool is_cuda = model == ProgrammingModel::cuda;
  // The references on the host stay fast in a CUDA debug build.
  Strings line{uses_nvcc(toolchain) ? toolchain.toolkit->nvcc : toolchain.host.cxx,
               variant == BuildVariant::debug && !is_cuda ? "-O0" : "-O2"};
  if (is_cuda) {
    append(line, driver.host_flags(toolchain.host.cxx));
    append(line, driver.toolkit_flags(*toolkit));
    append(line, driver.program_flags(targets, variant == BuildVariant::debug));
  } else {
    append(line, driver.offloading_flags(
                     {model == ProgrammingModel::openacc, targets, toolkit, toolchain.host.version}));
  }
  return line;
}

}  // namespace

bool compiles(const ChosenToolchain& toolchain, ProgrammingModel model) {
  if (model == ProgrammingModel::cuda)
    return uses_nvcc(toolchain) || (toolchain.toolkit && leads(toolchain, HostFamily::clang));
  return toolchain.host_leads && (model == ProgrammingModel::openmp || !leads(toolchain, HostFamily::clang));
}

std::optional<TestRecipe> recipe_for(const ChosenToolchain& toolchain, const TestManifest& test,
                                     BuildVariant variant, const Archs& targets) {
  const bool is_cuda = test.model == ProgrammingModel::cuda;
  TestRecipe recipe;
  auto flags = test.flags;
  if (variant == BuildVariant::workaround) {
    if (test.workaround.empty()) return std::nullopt;
    append(flags, test.workaround);
  } else if (variant == BuildVariant::ptxas_off) {
    if (!is_cuda && (!test.needs_gpu || !leads(toolchain, HostFamily::gcc))) return std::nullopt;
    if (is_cuda) append(flags, {"-Xptxas", "-O0"});
    if (!is_cuda) recipe.settings = {"GOMP_NVPTX_JIT=-O0"};
  }
  auto& line = recipe.arguments;
  line = start_of_line(toolchain, test.model, variant, targets);
  if (std::ranges::none_of(flags, [](const auto& flag) { return contains(flag, "-std="); }))
    line.emplace_back("-std=c++17");
  line.emplace_back("-I../../include");
  // Manifests spell options as nvcc does. One that this compiler lacks stays, for it to refuse.
  for (const auto& option : flag_groups(flags))
    append(line, driver_of(toolchain).from_nvcc(option, is_cuda).value_or(option));
  return recipe;
}

Strings link_arguments(const ChosenToolchain& toolchain, ProgrammingModel model) {
  Strings line{uses_nvcc(toolchain) ? "-Xlinker=-s" : "-s"};
  if (model != ProgrammingModel::cuda) return line;
  for (const auto& folder : toolchain.toolkit->library_folders) {
    if (is_file(folder / "libcudart.so")) line.push_back("-L" + folder.string());
    if (line.size() > 1) break;
  }
  if (!uses_nvcc(toolchain)) line.emplace_back("-lcudart");
  return line;
}

std::vector<std::pair<std::string, Path>> runtime_libraries(const ChosenToolchain& toolchain,
                                                            const Environment& environment) {
  std::vector<std::pair<std::string, Path>> libraries;
  if (compiles(toolchain, ProgrammingModel::cuda)) {
    const auto major = toolchain.toolkit->version.major_part();
    const auto name = format("libcudart.so.{}{}", major, major == 11 ? ".0" : "");
    const auto& folders = toolchain.toolkit->library_folders;
    const auto folder = std::ranges::find_if(folders, [&](const Path& each) { return is_file(each / name); });
    if (folder != folders.end()) libraries.emplace_back(name, *folder / name);
  }
  Strings names{"libstdc++.so.6", "libgcc_s.so.1"};
  if (leads(toolchain, HostFamily::gcc)) append(names, {"libgomp.so.1", "libgomp-plugin-nvptx.so.1"});
  for (const auto& name : names) {
    const Path file = trim(output_of({toolchain.host.cxx, "-print-file-name=" + name}, environment));
    const bool is_everywhere =
        !name.starts_with("libgomp") && real_path(file).native().starts_with("/usr/lib");
    if (file.is_absolute() && is_file(file) && !is_everywhere) libraries.emplace_back(name, file);
  }
  return libraries;
}

}  // namespace warpmend
