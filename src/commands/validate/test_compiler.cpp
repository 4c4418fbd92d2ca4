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

Strings nvcc_line(const ChosenToolchain& toolchain, BuildVariant variant, const Archs& targets) {
  Strings line{toolchain.toolkit->nvcc, "-ccbin", toolchain.host.cxx, "-cudart", "shared"};
  for (const auto target : targets)
    line.push_back(format("-gencode=arch={},code={}", target.compute(), target.sm()));
  if (variant == BuildVariant::debug) line.emplace_back("-G");
  return line;
}

Strings clang_cuda_line(const ChosenToolchain& toolchain, BuildVariant variant, const Archs& targets) {
  Strings line{toolchain.host.cxx, "--cuda-path=" + toolchain.toolkit->root.string(),
               "-Wno-unknown-cuda-version", "-isystem", toolchain.toolkit->include_folder};
  for (const auto target : targets) line.push_back("--cuda-gpu-arch=" + target.sm());
  if (variant == BuildVariant::debug) append(line, {"-Xarch_device", "-O0", "-Xarch_device", "-g"});
  return line;
}

/// GCC writes PTX, for one of a few architectures, and the driver compiles it for the GPU at hand.
Strings gcc_offload(const Version& gcc, const Archs& targets) {
  if (targets.empty()) return {"-foffload=disable"};
  if (gcc < Version{12})
    return {"-foffload=nvptx-none=-lm", "-fcf-protection=none", "-fno-stack-protector", "-no-pie"};
  int isa = 53;
  for (const int known : {70, 75, 80}) {
    if (known <= targets.front().number) isa = known;
  }
  return {"-foffload=nvptx-none",  format("-foffload-options=-misa=sm_{}", isa),
          "-foffload-options=-lm", "-fcf-protection=none",
          "-fno-stack-protector",  "-no-pie"};
}

Strings directive_line(const ChosenToolchain& toolchain, ProgrammingModel model, const Archs& targets) {
  const bool is_openacc = model == ProgrammingModel::openacc;
  const auto& toolkit = toolchain.toolkit;
  Strings line{toolchain.host.cxx};
  if (toolchain.host.family == HostFamily::nvhpc) {
    line.push_back(format("{}={}", is_openacc ? "-acc" : "-mp", targets.empty() ? "multicore" : "gpu"));
    auto choices = mapped(targets, [](Arch target) { return "cc" + target.digits(); });
    if (toolkit) choices.push_back("cuda" + toolkit->version.release().text());
    if (!targets.empty()) line.push_back("-gpu=" + join(choices, ","));
    return line;
  }
  line.emplace_back(is_openacc ? "-fopenacc" : "-fopenmp");
  if (toolchain.host.family == HostFamily::gcc) {
    append(line, gcc_offload(toolchain.host.version, targets));
    return line;
  }
  for (const auto target : targets) line.push_back("--offload-arch=" + target.sm());
  if (toolkit && !targets.empty()) line.push_back("--cuda-path=" + toolkit->root.string());
  return line;
}

/// Manifests spell options as nvcc does.
Strings respelled(const Strings& flags, const ChosenToolchain& toolchain) {
  if (uses_nvcc(toolchain)) return flags;
  Strings line;
  for (const auto& flag : flags) {
    if (flag == "-Xptxas") {
      line.emplace_back("-Xcuda-ptxas");
    } else if (flag == "-rdc=true") {
      append(line, {"-fgpu-rdc", "--offload-new-driver"});
    } else if (flag != "-Xcompiler" && flag != "--extended-lambda" && !flag.starts_with("--expt-")) {
      line.push_back(flag);
    }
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
  if (is_cuda) {
    line = uses_nvcc(toolchain) ? nvcc_line(toolchain, variant, targets)
                                : clang_cuda_line(toolchain, variant, targets);
  } else {
    line = directive_line(toolchain, test.model, targets);
  }
  // The references on the host stay fast in a CUDA debug build.
  line.insert(line.begin() + 1, variant == BuildVariant::debug && !is_cuda ? "-O0" : "-O2");
  if (std::ranges::none_of(flags, [](const auto& flag) { return contains(flag, "-std="); }))
    line.emplace_back("-std=c++17");
  line.emplace_back("-I../../include");
  append(line, respelled(flags, toolchain));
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
