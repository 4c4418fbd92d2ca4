#include "toolchain/prefixes.hpp"

#include <set>

#include "util/text.hpp"

namespace warpmend {
namespace {

class Collector {
 public:
  void add(const Path& folder, const std::string& origin) {
    if (!folder.empty() && is_folder(folder) && seen_.insert(real_path(folder)).second) {
      prefixes_.push_back({absolute_from(current_folder(), folder), origin});
    }
  }

  void add_matches(const Path& base, std::initializer_list<std::string_view> wildcards,
                   const std::string& origin) {
    if (base.empty()) return;
    for (const auto wildcard : wildcards) {
      for (const auto& folder : glob_in(base, wildcard)) add(folder, origin);
    }
  }

  /// `folder` is NVHPC's <platform>/<version>.
  void add_nvhpc(const Path& folder) {
    if (!is_folder(folder / "compilers/bin")) return;
    add_matches(folder, {"cuda/[0-9]*", "compilers", "math_libs/[0-9]*", "comm_libs/[0-9]*/nccl"}, "NVHPC");
  }

  void add_wheels(const Path& prefix) {
    add_matches(prefix, {"lib*/python3*/*-packages/nvidia/*", "nvidia/*"}, "pip");
  }

  const std::vector<Prefix>& prefixes() const { return prefixes_; }

 private:
  std::vector<Prefix> prefixes_;
  std::set<Path> seen_;
};

void add_conda_environments(Collector& found, const Environment& environment) {
  const Path home = environment.get("HOME");
  found.add(environment.get("CONDA_PREFIX"), "conda");
  for (const auto& root : {Path(environment.get("MAMBA_ROOT_PREFIX")),
                           Path(environment.get("CONDA_EXE")).parent_path().parent_path()}) {
    found.add_matches(root, {".", "envs/*"}, "conda");
  }
  for (const auto& folder : environment.paths("CONDA_ENVS_PATH")) found.add_matches(folder, {"*"}, "conda");
  found.add_matches(home,
                    {"*conda*", "*conda*/envs/*", "*forge*", "*forge*/envs/*", "micromamba/envs/*",
                     ".conda/envs/*", ".local/share/mamba/envs/*"},
                    "conda");
  if (home.empty()) return;
  for (const auto& line : split(read_start(home / ".conda/environments.txt", mebibyte), "\r\n"))
    found.add(line, "conda");
}

}  // namespace

Path managed_toolchains_folder(const Environment& environment) {
  const Path data = environment.get("XDG_DATA_HOME");
  return (data.empty() ? Path(environment.get("HOME")) / ".local/share" : data) / "warpmend/toolchains";
}

std::vector<Prefix> installation_prefixes(const Environment& environment) {
  Collector found;
  for (const auto& entry : environment.paths("PATH")) {
    const auto folder = absolute_from(current_folder(), entry);
    if (folder.filename() == "bin") found.add(folder.parent_path(), "PATH");
  }
  for (const auto* name : {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDA_DIR", "CUDAToolkit_ROOT",
                           "CUDA_TOOLKIT_ROOT_DIR", "CUDA_INSTALL_PATH", "EBROOTCUDA", "NVHPC_CUDA_HOME",
                           "NCCL_ROOT", "NCCL_HOME", "CUDNN_ROOT", "VIRTUAL_ENV"}) {
    found.add(environment.get(name), name);
  }
  for (const auto& folder : environment.paths("WARPMEND_TOOLCHAINS"))
    found.add_matches(folder, {".", "*"}, "WARPMEND_TOOLCHAINS");
  if (const auto managed = managed_toolchains_folder(environment); managed.is_absolute())
    found.add_matches(managed, {"*"}, "toolchain install");

  const Path root = environment.has("WARPMEND_SYSTEM_ROOT") ? environment.get("WARPMEND_SYSTEM_ROOT") : "/";
  found.add_matches(
      root,
      {"usr/local/cuda-*", "usr/local/cuda*", "opt/*", "opt/cuda*/*", "opt/nvidia/cuda*", "opt/conda/envs/*",
       "opt/rh/*/root/usr", "usr/lib/nvidia-cuda-toolkit", "usr/lib/llvm-*", "usr/local", "usr"},
      "system");
  add_conda_environments(found, environment);
  found.add_matches(environment.get("HOME"), {".local", "cud*", "nccl*", "nccl*/build"}, "home");
  for (const auto& folder : environment.paths("CMAKE_PREFIX_PATH")) found.add(folder, "CMAKE_PREFIX_PATH");
  for (const auto& folder : environment.paths("LD_LIBRARY_PATH"))
    found.add(absolute_from(current_folder(), folder).parent_path(), "LD_LIBRARY_PATH");
  found.add_matches(current_folder(), {".venv", "venv"}, "pip");

  if (environment.has("NVHPC_ROOT")) found.add_nvhpc(environment.get("NVHPC_ROOT"));
  for (const auto& prefix : std::vector(found.prefixes())) {
    found.add_wheels(prefix.folder);
    if (prefix.folder.filename() == "compilers") found.add_nvhpc(prefix.folder.parent_path());
    for (const auto* wildcard : {".", "Linux_*/[0-9]*", "hpc_sdk/Linux_*/[0-9]*"}) {
      for (const auto& folder : glob_in(prefix.folder, wildcard)) found.add_nvhpc(folder);
    }
  }
  return found.prefixes();
}

}  // namespace warpmend
