#include <cmath>

#include "commands/trace/trace_report.hpp"
#include "render/report_json.hpp"
#include "util/enums.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

std::string_view id_of_fate(Fate fate) {
  switch (fate) {
    case Fate::host: return "host";
    case Fate::parameters: return "parameters";
    case Fate::skipped_steps: return "skipped-steps";
    case Fate::integers: return "integers";
    case Fate::end: return "end";
    case Fate::failure: return "failure";
    case Fate::unwatched: return "unwatched";
  }
  unreachable();
}

template <typename T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

/// JSON has no number for what is not finite.
Json number_json(const std::optional<double>& value) {
  if (!value || std::isfinite(*value)) return or_null(value);
  if (std::isnan(*value)) return "nan";
  return *value > 0 ? "inf" : "-inf";
}

Json buffer_json(const LaunchBuffer& buffer) {
  const auto& summary = buffer.summary;
  Json json{{"name", buffer.name},
            {"argument", or_null(buffer.argument)},
            {"type", id_of(buffer.type)},
            {"type_source", id_of(buffer.type_source)},
            {"count", summary.numbers},
            {"count_is_estimated", buffer.length_is_estimated},
            {"min", or_null(summary.least)},
            {"max", or_null(summary.greatest)},
            {"zeros", summary.zeros},
            {"nans", summary.nans},
            {"infinities", summary.infinities},
            {"unwritten", summary.poisoned},
            {"at_index", number_json(buffer.value_there)}};
  if (!buffer.shape.empty()) json["shape"] = buffer.shape;
  return json;
}

Json frame_json(const StackFrame& frame) {
  Json json{{"function", frame.function}};
  if (!frame.file.empty()) json.update({{"file", frame.file}, {"line", frame.line}});
  return json;
}

Json finding_json(const TraceFinding& found) {
  auto json = to_json(found.finding);
  if (found.process) json["process"] = *found.process;
  if (found.rank) json["rank"] = *found.rank;
  const auto& caller = found.caller;
  if (caller.source) json["source"] = {{"file", caller.source->file}, {"line", caller.source->line}};
  if (!caller.operation.empty()) json["operation"] = caller.operation;
  if (!caller.module.empty()) json["module"] = caller.module;
  if (found.step) json["step"] = *found.step;
  if (found.fate) json["fate"] = id_of_fate(*found.fate);
  if (const auto& guilty = found.instruction) {
    json["instruction"] = {
        {"file", guilty->place.file},
        {"line", guilty->place.line},
        {"opcode", guilty->opcode},
        {"operands", mapped(guilty->operands, [](double value) { return number_json(value); })},
        {"result", number_json(guilty->result)}};
  }
  if (found.launch) json["launch"] = *found.launch;
  if (const auto& element = found.element) {
    if (element->argument) json["argument"] = *element->argument;
    json.update({{"index", element->index},
                 {"component", element->component},
                 {"byte_offset", element->byte_offset},
                 {"type", id_of(element->type)},
                 {"type_source", id_of(element->type_source)}});
    if (!element->shape.empty()) json.update({{"shape", element->shape}, {"position", element->position}});
  }
  if (!caller.stack.empty()) json["stack"] = mapped(caller.stack, frame_json);
  for (const auto& buffer : found.buffers) {
    if (buffer.is_input) json["inputs"].push_back(buffer_json(buffer));
    if (!buffer.is_input) json["output"] = buffer_json(buffer);
  }
  return json;
}

}  // namespace

std::string trace_json(const TraceReport& report) {
  auto json = start_report({});
  for (const auto& found : report.findings) json["findings"].push_back(finding_json(found));
  json["outcome"] = id_of(report.outcome());
  json["doubts"] = report.doubts;
  json["program_exit"] = or_null(report.program_exit);
  json["seconds"] = report.program.took.count();
  json["runs"] = report.runs;
  json["processes"] = report.processes;
  json["launches"] = report.launches;
  json["watched_launches"] = report.watched_launches;
  json["unwatched"] = report.unwatched;
  json["last_cuda_call"] = report.last_call.empty() ? Json() : Json(report.last_call);
  json["cuda_libraries"] = report.cuda_libraries;
  json["dumped"] = mapped(report.dumped, [](const Path& file) { return file.string(); });
  json["notes"] = report.notes;
  return dump_report(json);
}

}  // namespace warpmend
