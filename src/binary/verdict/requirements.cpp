#include "binary/verdict/requirements.hpp"

#include <algorithm>

#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

/// No machine code runs on it.
constexpr Arch future_gpu{9990};

Result<Requirement> parse_requirement(const std::string& item, const Catalog& catalog) {
  const auto text = lower(item);
  if (text == "ptx") return Requirement{.is_ptx = true};
  const auto arch = Arch::parse(text);
  if (arch && (arch->suffix != 0 || text.starts_with("compute_")))
    return Requirement{arch, text.starts_with("compute_")};
  const auto gpu = catalog.gpu_arch(item);
  if (!gpu)
    return fail(format("--require takes a list such as sm_80,sm_90a,compute_90,ptx, not \"{}\"", item));
  return Requirement{*gpu};
}

}  // namespace

std::string Requirement::text() const {
  if (!arch) return "ptx";
  return is_ptx ? arch->compute() : arch->sm();
}

Result<std::vector<Requirement>> parse_requirements(const Strings& lists, const Catalog& catalog) {
  std::vector<Requirement> requirements;
  for (const auto& list : lists) {
    const auto items = split(list, ",;");
    if (items.empty()) return fail("--require takes a list such as sm_80,sm_90,ptx, not an empty one");
    for (const auto& item : items) {
      const auto requirement = parse_requirement(std::string(trim(item)), catalog);
      if (!requirement) return fail(requirement.error());
      requirements.push_back(*requirement);
    }
  }
  return requirements;
}

std::optional<Finding> check_requirement(const Requirement& requirement, CodeInventory& inventory,
                                         const VerdictWriter& writer) {
  const auto code = inventory.code();
  const DriverLimits any_driver({}, writer.catalog);
  const auto result = judge(inventory, requirement.arch.value_or(future_gpu).plain(), any_driver).result;
  const bool runs = result.verdict == RunVerdict::native || result.verdict == RunVerdict::jit;
  const bool is_exact = requirement.arch && (requirement.is_ptx || requirement.arch->suffix != 0);
  const bool met = (requirement.is_ptx ? runs : result.verdict == RunVerdict::native) &&
                   (!is_exact || has(code, DeviceCode{*requirement.arch, requirement.is_ptx}));
  if (met) return std::nullopt;

  std::string wanted = "PTX that later GPUs can use";
  if (requirement.arch)
    wanted = requirement.is_ptx ? requirement.text() + " PTX" : "machine code for " + requirement.text();
  const auto extent =
      result.missing_kernels.empty() ? "" : " in " + counted(result.missing_kernels.size(), "kernel");
  Finding finding{.cause = Cause::no_kernel_image,
                  .rule = "requirement-unmet",
                  .summary = format("{} lacks {}{}, which --require {} asks for.", writer.name, wanted,
                                    extent, requirement.text()),
                  .evidence = {{"it holds " + holdings_in_words(code)}}};
  for (std::size_t i = 0; i < std::min<std::size_t>(result.missing_kernels.size(), 5); ++i) {
    finding.evidence.push_back({"missing: " + result.missing_kernels[i]});
  }
  if (requirement.is_ptx) {
    const auto arch = requirement.arch.value_or(code.empty() ? Arch{75} : code.back().arch.plain());
    finding.remedies = {{.summary = "Add PTX to the build. For nvcc:",
                         .command = format("-gencode arch={0},code={0}", arch.compute())}};
  } else {
    finding.remedies = writer.rebuild_remedies(*requirement.arch);
  }
  return finding;
}

}  // namespace warpmend
