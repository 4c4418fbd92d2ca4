#include "commands/matrix/matrix_report.hpp"
#include "render/report_json.hpp"

namespace warpmend {
namespace {

Json workaround_json(const std::string& name, const WorkaroundResult& result) {
  return {{"workaround", name},
          {"verdict", id_of(result.need)},
          {"detail", result.detail},
          {"with", {{"runs", result.with.runs}, {"failed", result.with.failures}}},
          {"without", {{"runs", result.without.runs}, {"failed", result.without.failures}}}};
}

/// It has no times, so that a run that was resumed gives the same report as one that was not.
Json cell_json(const MatrixCell& cell, const Matrix& matrix) {
  Json json{{"toolchain", cell.toolchain}, {"status", id_of(cell.status)}};
  if (cell.compilers) json["compilers"] = cell.compilers->title();
  for (const auto& [axis, value, is_option] : cell.setup)
    (is_option ? json["options"][axis] : json[axis]) = value;
  if (!cell.reason.empty()) json["reason"] = cell.reason;
  if (cell.not_run) json["skipped_as"] = id_of(cell.not_run.kind);
  json["findings"] = Json::array();
  if (cell.cause) {
    json["cause"] = id_of(cell.cause->cause);
    json["findings"].push_back(to_json(*cell.cause));
  }
  json["runs"] = matrix.commands.test.empty() ? 0 : cell.record.runs;
  json["failed_runs"] = cell.record.failed_runs;
  json["tests"] = Json::array();
  for (const auto& test : cell.record.cases)
    json["tests"].push_back({{"name", test.name}, {"status", id_of(test.status)}, {"message", test.message}});
  if (cell.outputs) json["outputs"] = id_of(*cell.outputs);
  for (std::size_t i = 0; i < cell.workarounds.size(); ++i)
    json["workarounds"].push_back(workaround_json(matrix.workarounds[i], cell.workarounds[i]));
  for (const auto& log : cell.logs) json["logs"].push_back(log.string());
  return json;
}

}  // namespace

std::string matrix_json(const Matrix& matrix) {
  auto report = start_report(matrix.findings);
  for (const auto& cell : matrix.cells) report["cells"].push_back(cell_json(cell, matrix));
  if (const auto sandbox = matrix.sandbox()) report["sandbox"] = id_of(*sandbox);
  if (matrix.reference) report["reference"] = *matrix.reference;
  return dump_report(report);
}

}  // namespace warpmend
