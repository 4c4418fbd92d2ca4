#include <cmath>

#include "commands/compare/compare_report.hpp"
#include "render/report_json.hpp"
#include "util/format.hpp"

namespace warpmend {
namespace {

/// JSON has no NaN or infinity, so those are "nan", "inf" and "-inf".
Json value_json(double value) {
  if (std::isnan(value)) return "nan";
  return std::isfinite(value) ? Json(value) : Json(format("{}", value));
}

Json difference_json(const std::optional<Difference>& difference) {
  if (!difference) return nullptr;
  Json json{{"where", difference->where},
            {"index", difference->place.index},
            {"reference", value_json(difference->reference.value)},
            {"candidate", value_json(difference->candidate.value)},
            {"absolute_error", value_json(difference->absolute)}};
  if (difference->place.line != 0) {
    json["line"] = difference->place.line;
    json["column"] = difference->place.column + 1;
  }
  return json;
}

Json numbers_json(const NumberStatistics& numbers) {
  auto histogram = Json::array();
  for (std::size_t bin = 0; bin < numbers.histogram.size(); ++bin) {
    const double from = bin == 0 ? 0 : 1 / std::pow(10, 16 - bin);
    if (numbers.histogram.at(bin) > 0)
      histogram.push_back({{"from", from}, {"count", numbers.histogram.at(bin)}});
  }
  return {{"count", numbers.count},
          {"unequal", numbers.unequal},
          {"beyond_tolerance", numbers.beyond},
          {"non_finite", numbers.non_finite},
          {"precision", numbers.precision.name()},
          {"max_absolute_error", value_json(numbers.largest.absolute)},
          {"max_relative_error", value_json(numbers.largest.relative)},
          {"max_ulps", numbers.most_ulps},
          {"relative_l2", value_json(numbers.relative_l2)},
          {"first", difference_json(numbers.first)},
          {"worst", difference_json(numbers.worst)},
          {"histogram", histogram}};
}

Json spikes_json(const SpikeStatistics& spikes) {
  return {{"reference", spikes.in_reference},
          {"candidate", spikes.in_candidate},
          {"cells", spikes.cells},
          {"same", spikes.count(SpikeFate::same)},
          {"shifted", spikes.count(SpikeFate::shifted) + spikes.count(SpikeFate::shifted_too_far)},
          {"shifted_beyond_tolerance", spikes.count(SpikeFate::shifted_too_far)},
          {"missing", spikes.count(SpikeFate::missing)},
          {"extra", spikes.count(SpikeFate::extra)},
          {"largest_shift", spikes.largest_shift},
          {"drift_begins", spikes.drift_begins ? Json(*spikes.drift_begins) : Json()},
          {"shifts_begin", spikes.shifts_begin ? Json(*spikes.shifts_begin) : Json()},
          {"silent_cells", spikes.silent_cells},
          {"woken_cells", spikes.woken_cells},
          {"time_tolerance", spikes.time_tolerance}};
}

}  // namespace

std::string comparison_json(const Comparison& comparison) {
  auto report = start_report(comparison.findings);
  report["verdict"] = id_of(comparison.agreement);
  report["reference"] = comparison.reference.string();
  report["candidate"] = comparison.candidate.string();
  report["parts"] = Json::array();
  for (const auto& part : comparison.parts) {
    Json json{{"name", part.name},
              {"verdict", id_of(part.agreement)},
              {"shape_mismatches", part.shape.count},
              {"text_mismatches", part.text.count}};
    json[part.spikes ? "spikes" : "values"] =
        part.spikes ? spikes_json(*part.spikes) : numbers_json(part.numbers);
    report["parts"].push_back(std::move(json));
  }
  return dump_report(report);
}

}  // namespace warpmend
