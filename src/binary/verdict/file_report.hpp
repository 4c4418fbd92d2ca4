#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "binary/formats/kernel.hpp"
#include "binary/verdict/loader.hpp"
#include "catalog/finding.hpp"

namespace warpmend {

/// From best to worst, once there is device code.
enum class RunVerdict : std::uint8_t { no_gpu_code, native, jit, partial, cannot_run };

std::string_view id_of(RunVerdict verdict);
/// Of several files together: where some run and some cannot, `partial`.
RunVerdict combined(const std::vector<RunVerdict>& verdicts);

struct GpuVerdict {
  Arch gpu;
  RunVerdict verdict = RunVerdict::no_gpu_code;
  /// The oldest driver on which the code for this GPU runs.
  std::optional<Version> least_driver;
  /// Demangled, for `partial`.
  Strings missing_kernels;
  /// Containers without code for this GPU that are taken as another GPU's variants.
  std::size_t variants_for_other_gpus = 0;
};

struct ImageCounts {
  std::size_t containers = 0;
  std::size_t cubins = 0;
  std::size_t ptx = 0;
  std::size_t lto_ir = 0;
};

struct KernelEntry {
  Kernel kernel;
  std::string name;
  DeviceCode code;
};

struct LintCoverage {
  std::size_t kernels = 0;
  std::size_t device_functions = 0;
  /// Containers that hold device code, but no PTX that can be read.
  std::size_t containers_without_ptx = 0;
  /// What could not be analysed, each with its reason.
  Strings skipped;

  bool read_anything() const { return kernels + device_functions != 0; }
};

/// All that `inspect` learnt of one file, or of one member of a wheel.
struct FileReport {
  /// A member's is the wheel's path, a slash and its name.
  std::string path;
  /// Why it could not be read; all else is then empty.
  std::string error;
  /// "x86-64 shared library"
  std::string kind;

  /// `elsewhere` is the part of `counts` outside the usual sections. `link_inputs` are not in `counts`.
  ImageCounts counts;
  ImageCounts elsewhere;
  ImageCounts link_inputs;
  /// Ascending, without the empty cubin that linking adds.
  std::vector<DeviceCode> code;
  /// The newest CUDA release that had a part in it.
  std::optional<Version> toolkit;
  std::optional<Version> ptx_version;

  std::vector<GpuVerdict> gpus;
  /// The worst over the target GPUs; nothing when there are none.
  std::optional<RunVerdict> verdict;
  std::vector<Finding> findings;

  std::optional<std::vector<KernelEntry>> kernels;
  std::optional<std::vector<Dependency>> dependencies;
  std::optional<LintCoverage> lint;

  bool holds_device_code() const { return counts.containers + link_inputs.containers != 0; }
};

}  // namespace warpmend
