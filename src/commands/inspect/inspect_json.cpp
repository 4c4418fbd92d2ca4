#include "commands/inspect/inspect_report.hpp"
#include "render/report_json.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

Json counts_json(const ImageCounts& counts) {
  return {{"containers", counts.containers},
          {"cubins", counts.cubins},
          {"ptx", counts.ptx},
          {"lto_ir", counts.lto_ir}};
}

std::string target_of(const DeviceCode& code) { return code.is_ptx ? code.arch.compute() : code.arch.sm(); }

Json gpu_verdict_json(const GpuVerdict& gpu) {
  return {{"gpu", gpu.gpu.sm()},
          {"verdict", id_of(gpu.verdict)},
          {"least_driver", version_json(gpu.least_driver)},
          {"missing_kernels", gpu.missing_kernels},
          {"variants_for_other_gpus", gpu.variants_for_other_gpus}};
}

Json kernel_json(const KernelEntry& entry) {
  Json json{{"name", entry.name}, {"symbol", entry.kernel.symbol}, {"target", target_of(entry.code)}};
  if (const auto& resources = entry.kernel.resources) {
    json["registers"] = resources->registers;
    json["shared_bytes"] = resources->shared_bytes;
    json["stack_bytes"] = resources->stack_bytes;
    json["largest_block"] = largest_block(*resources, entry.code.arch);
  }
  return json;
}

Json dependency_json(const Dependency& dependency) {
  Json json{
      {"name", dependency.name}, {"needed_by", dependency.needed_by}, {"status", status_of(dependency)}};
  if (dependency.path.empty()) return json;
  json["path"] = dependency.path.string();
  json["found_through"] = dependency.found_through;
  if (!dependency.missing_versions.empty()) json["missing_versions"] = dependency.missing_versions;
  return json;
}

Json lint_json(const LintCoverage& coverage) {
  Json json{{"status", coverage.read_anything() ? "checked" : "skipped"},
            {"kernels", coverage.kernels},
            {"device_functions", coverage.device_functions},
            {"containers_without_ptx", coverage.containers_without_ptx},
            {"not_analysed", coverage.skipped}};
  if (!coverage.read_anything()) json["reason"] = why_lint_skipped(coverage);
  return json;
}

Json file_json(const FileReport& file) {
  Json json{{"path", file.path}};
  json.update(counts_json(file.counts));
  if (!file.error.empty()) {
    json["error"] = file.error;
    return json;
  }
  json["kind"] = file.kind;
  json["outside_usual_sections"] = counts_json(file.elsewhere);
  json["link_inputs"] = counts_json(file.link_inputs);
  json["targets"] = mapped(file.code, target_of);
  json["toolkit"] = version_json(file.toolkit);
  json["ptx_version"] = version_json(file.ptx_version);
  if (file.verdict) json["verdict"] = id_of(*file.verdict);
  json["gpus"] = mapped(file.gpus, gpu_verdict_json);
  if (file.kernels) json["kernels"] = mapped(*file.kernels, kernel_json);
  if (file.dependencies) json["dependencies"] = mapped(*file.dependencies, dependency_json);
  if (file.lint) json["lint"] = lint_json(*file.lint);
  return json;
}

}  // namespace

std::string inspection_json(const Inspection& inspection, const Questions& questions) {
  auto report = start_report(inspection.findings);
  const bool all_read = std::ranges::all_of(inspection.files, &std::string::empty, &FileReport::error);
  if (inspection.verdict && all_read) report["verdict"] = id_of(*inspection.verdict);
  report["gpus"] = mapped(questions.is_survey ? Archs{} : questions.gpus, &Arch::sm);
  report["driver"] = version_json(questions.driver.version);
  report["files"] = mapped(inspection.files, file_json);
  return dump_report(report);
}

}  // namespace warpmend
