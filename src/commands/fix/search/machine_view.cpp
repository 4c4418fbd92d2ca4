#include "commands/fix/search/machine_view.hpp"

namespace warpmend {

Toolchains MachineView::toolchains() const {
  const std::scoped_lock lock(mutex_);
  if (!toolchains_) {
    toolchains_ = find_toolchains(environment_, catalog_);
    for (const auto& toolkit : toolchains_->toolkits) toolkits_.try_emplace(toolkit.nvcc, toolkit);
  }
  return *toolchains_;
}

void MachineView::forget_toolchains() {
  const std::scoped_lock lock(mutex_);
  toolchains_.reset();
}

std::optional<Toolkit> MachineView::toolkit_at(const Path& nvcc) const {
  const std::scoped_lock lock(mutex_);
  const auto [known, is_new] = toolkits_.try_emplace(real_path(nvcc));
  if (is_new) known->second = describe_toolkit(nvcc, environment_, catalog_);
  return known->second;
}

std::optional<ClangCuda> MachineView::clang_of(const CompileCall& call) const {
  if (call.line.kind() != CompilerKind::clang || !call.reads_cuda()) return std::nullopt;
  const auto cuda_path = call.line.last("--cuda-path");
  const std::scoped_lock lock(mutex_);
  const auto [known, is_new] = clangs_.try_emplace({call.program, cuda_path, call.environment->get("PATH")});
  // A trial's folder may be gone by now.
  if (is_new)
    known->second = describe_clang_cuda(call.program, cuda_path, is_folder(call.folder) ? call.folder : "/",
                                        *call.environment);
  return known->second;
}

std::optional<Toolkit> MachineView::toolkit_of(const CompileCall& call) const {
  if (call.driver().wraps_host_compiler()) return toolkit_at(call.program);
  const auto clang = clang_of(call);
  const auto toolkit =
      clang && !clang->toolkit_root.empty() ? toolkit_at(clang->toolkit_root / "bin/nvcc") : std::nullopt;
  return toolkit ? std::optional(clang->narrowed(*toolkit)) : std::nullopt;
}

Toolkit MachineView::as_used_by(const CompileCall& call, Toolkit toolkit) const {
  const auto clang = clang_of(call);
  return clang ? clang->narrowed(std::move(toolkit)) : toolkit;
}

std::optional<HostCompiler> MachineView::host_compiler_at(const Path& compiler) const {
  const std::scoped_lock lock(mutex_);
  const auto [known, is_new] = host_compilers_.try_emplace(real_path(compiler));
  if (is_new) known->second = describe_host_compiler(compiler, environment_);
  return known->second;
}

bool MachineView::can_run(const DeviceCode& code, Arch gpu, const Version& cuda) const {
  const auto* release = catalog_.release(cuda);
  return code.runs_on(gpu) && (!code.is_ptx || release == nullptr || limits_.compiles_ptx(release->ptx));
}

std::optional<Version> MachineView::newer_driver_needed(const Version& cuda) const {
  return limits_.runs_runtime(cuda) ? std::nullopt : limits_.least_for_runtime(cuda);
}

}  // namespace warpmend
