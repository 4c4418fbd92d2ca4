#include "commands/trace/kernel_lint.hpp"

#include "binary/verdict/lint_findings.hpp"

namespace warpmend {

LaunchedLint lint_kernels_behind(const ProcessRecord& process, std::uint32_t culprit) {
  std::set<std::uint32_t> read_anything;
  for (const auto& [id, kernel] : process.kernels) {
    if (kernel.reads_elsewhere) read_anything.insert(id);
  }
  const auto feeders = process.history.feeders_of(culprit, read_anything);
  std::map<const char*, PtxLint> by_module;
  std::set<std::string> reported;
  LaunchedLint found;
  for (const auto& [id, kernel] : process.kernels) {
    const auto ptx = kernel.code.module_ptx;
    if (!by_module.contains(ptx.data())) by_module[ptx.data()] = lint_ptx(ptx).value_or(PtxLint{});
    for (const auto& fault : by_module[ptx.data()].faults) {
      if (fault.kernel != kernel.symbol || !reported.insert(fault.function).second) continue;
      auto finding = lint_finding(fault);
      if (id == culprit) {
        found.feeding.insert(found.feeding.begin(), std::move(finding));
      } else if (feeders.contains(id)) {
        finding.summary += " Its results can reach that launch.";
        found.feeding.push_back(std::move(finding));
      } else {
        finding.summary += " It ran too, but did not feed that launch.";
        finding.severity = Severity::warning;
        found.others.push_back(std::move(finding));
      }
    }
  }
  return found;
}

}  // namespace warpmend
