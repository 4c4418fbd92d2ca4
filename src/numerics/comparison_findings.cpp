#include "numerics/comparison_findings.hpp"

#include <algorithm>
#include <cmath>

#include "numerics/compare.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

/// The next of 1, 2, 5, 10, 20 and so on.
double rounded_up(double value) {
  const double unit = std::pow(10, std::floor(std::log10(value)));
  for (const double step : {1, 2, 5}) {
    if (step * unit >= value) return step * unit;
  }
  return 10 * unit;
}

/// What summing in another order does. Doubles and text often carry results computed in single precision.
bool looks_like_rounding(const NumberStatistics& numbers) {
  if (numbers.precision.is_integer()) return false;
  const double limit = std::max(1e-5, std::ldexp(4, -numbers.precision.fraction_bits()));
  const auto& worst = *numbers.worst;
  return numbers.largest.relative <= limit ||
         (numbers.largest.absolute <= limit * numbers.scale &&
          std::abs(worst.reference.value) < numbers.scale && numbers.count >= 100);
}

Finding mismatch_finding(std::string rule, std::string summary, const Mismatches& mismatches) {
  return {.cause = Cause::result_mismatch,
          .rule = std::move(rule),
          .summary = std::move(summary),
          .evidence = mapped(mismatches.examples, [](const std::string& text) { return Evidence{text}; }),
          .count = mismatches.count};
}

Finding non_finite_finding(const NumberStatistics& numbers) {
  const auto& first = *numbers.first_non_finite;
  Finding finding{.cause = Cause::non_finite_result,
                  .rule = "non-finite-values",
                  .summary = format("NaN or infinity spoils {} of {}, first at {}.", numbers.non_finite,
                                    counted(numbers.count, "value"), first.where),
                  .evidence = {{pair_in_words(first, numbers.precision)}},
                  .count = numbers.non_finite};
  if (std::isnan(first.reference.value) && std::isnan(first.candidate.value))
    finding.remedies.push_back({"Both have NaN there. If that is meant, pass --nan-equal."});
  return finding;
}

Finding values_finding(const NumberStatistics& numbers, const Tolerance& tolerance) {
  const auto count = numbers.beyond - numbers.non_finite;
  const bool is_rounding = looks_like_rounding(numbers);
  const auto what = count > 0 ? format("{} of {} {} beyond the tolerance", count,
                                       counted(numbers.count, "value"), count == 1 ? "is" : "are")
                              : format("The relative L2 error of {:.3g} is beyond {:g}", numbers.relative_l2,
                                       *tolerance.l2);
  Finding finding{.cause = is_rounding ? Cause::nondeterminism : Cause::result_mismatch,
                  .confidence = Confidence::medium,
                  .rule = is_rounding ? "rounding-differences" : "values-differ",
                  .summary = format("{}, {}.", what,
                                    is_rounding ? "though by no more than rounding in another order can give"
                                                : "by more than rounding alone gives"),
                  .evidence = {{"first at " + pair_in_words(*numbers.first, numbers.precision)}},
                  .count = count,
                  .basis = Basis::statistics};
  if (numbers.worst->place.index != numbers.first->place.index)
    finding.evidence.push_back({"worst at " + pair_in_words(*numbers.worst, numbers.precision)});
  if (is_rounding && count > 0) {
    const bool is_relative = numbers.largest.relative < 0.1;
    finding.remedies.push_back({format(
        "If that is close enough, pass --{} {:g}; or let --noise take the tolerance from further runs.",
        is_relative ? "rtol" : "atol",
        rounded_up(is_relative ? numbers.largest.relative : numbers.largest.absolute))});
  }
  return finding;
}

std::string cells_in_words(const std::vector<std::int64_t>& cells) {
  const auto names = mapped(cells, [](std::int64_t cell) { return format("{}", cell); });
  return format("{} {}", cells.size() == 1 ? "Cell" : "Cells", list_in_words(names));
}

Finding spikes_finding(const SpikeStatistics& spikes) {
  const bool only_shifted = spikes.count(SpikeFate::missing) + spikes.count(SpikeFate::extra) == 0;
  Finding finding{.cause = only_shifted ? Cause::nondeterminism : Cause::result_mismatch,
                  .confidence = only_shifted ? Confidence::low : Confidence::medium,
                  .rule = only_shifted ? "spikes-shifted" : "spikes-differ",
                  .count = spikes.unmatched()};
  if (!spikes.silent_cells.empty()) {
    finding.rule = "silent-cells";
    finding.summary = cells_in_words(spikes.silent_cells) + " fell silent, which rounding does not explain. ";
  }
  if (!spikes.woken_cells.empty())
    finding.summary += cells_in_words(spikes.woken_cells) + " fired only in the candidate. ";
  finding.summary += format("Of {}, {}; drift begins at time {:g}.", counted(spikes.in_reference, "spike"),
                            fates_in_words(spikes), *spikes.drift_begins);
  for (const auto& [fate, name] : {std::pair{SpikeFate::missing, "missing"},
                                   {SpikeFate::extra, "extra"},
                                   {SpikeFate::shifted_too_far, "shifted too far"}}) {
    const auto& spike = spikes.earliest.at(static_cast<std::size_t>(fate));
    if (!spike) continue;
    finding.evidence.push_back({format("first {}: cell {} at time {:.9g}{}", name, spike->cell, spike->time,
                                       spike->shift == 0 ? "" : format(", by {:+.6g}", spike->shift))});
  }
  if (only_shifted) {
    finding.remedies.push_back(
        {format("Every spike is there. If the shift is a few time steps, it is rounding: "
                "pass --time-tolerance {:g}.",
                rounded_up(std::abs(spikes.largest_shift) * (1 - 1e-9)))});
  }
  return finding;
}

std::vector<Finding> errors_of(const ComparedPart& part, const Tolerance& tolerance) {
  std::vector<Finding> errors;
  if (part.agreement != Agreement::different) return errors;
  if (part.is_unpaired) return {mismatch_finding("unpaired", part.shape.examples.front() + ".", part.shape)};
  if (part.shape.count > 0) {
    errors.push_back(mismatch_finding(
        "shapes-differ", format("The shapes differ: {}.", part.shape.examples.front()), part.shape));
  }
  if (part.text.count > 0) {
    errors.push_back(mismatch_finding("text-differs",
                                      format("What is not a number differs in {}, first at {}.",
                                             counted(part.text.count, "place"), part.text.examples.front()),
                                      part.text));
    errors.back().remedies.push_back(
        {"Lines that may differ, such as dates and timings, go with --ignore REGEX."});
    if (part.spikes && part.text.examples.front().starts_with("column"))
      errors.back().remedies = {{"To leave a column out, name it: --spike-columns time,cell,other."}};
  }
  const auto& numbers = part.numbers;
  if (numbers.non_finite > 0) errors.push_back(non_finite_finding(numbers));
  if (numbers.beyond > numbers.non_finite || numbers.l2_fails)
    errors.push_back(values_finding(numbers, tolerance));
  if (part.spikes && part.spikes->unmatched() > 0) errors.push_back(spikes_finding(*part.spikes));
  return errors;
}

Finding set_aside_finding(const SetAside& aside) {
  return {.severity = Severity::note,
          .rule = "set-aside",
          .summary = format("Set aside {} {}.", counted(aside.count, aside.noun), aside.reason),
          .evidence = aside.examples,
          .count = aside.count};
}

}  // namespace

std::string number_in_words(Number number, ElementType precision) {
  if (std::abs(number.value) > 1e15 && (number.residue != 0 || precision.is_integer()))
    return format("{:.0f}", static_cast<long double>(number.value) + number.residue);
  const auto single = static_cast<float>(number.value);
  return precision.size <= 4 && !precision.is_integer() && single == number.value
             ? format("{}", single)
             : format("{}", number.value);
}

std::string pair_in_words(const Difference& difference, ElementType precision) {
  const double a = difference.reference.value;
  const double b = difference.candidate.value;
  auto pair = format("{}: {} against {}", difference.where, number_in_words(difference.reference, precision),
                     number_in_words(difference.candidate, precision));
  if (!std::isfinite(a) || !std::isfinite(b)) return pair;
  Strings measures;
  if (a != 0) measures.push_back(format("relative {:.2g}", difference.absolute / std::abs(a)));
  if (const auto ulps = precision.ulps_between(a, b); !precision.is_integer() && ulps > 0 && ulps < 100'000)
    measures.push_back(counted(ulps, "ULP"));
  return format("{}, off by {:.3g}{}", pair, difference.absolute,
                measures.empty() ? "" : format(" ({})", join(measures, ", ")));
}

std::string fates_in_words(const SpikeStatistics& spikes) {
  const auto too_far = spikes.count(SpikeFate::shifted_too_far);
  const auto shifted = spikes.count(SpikeFate::shifted) + too_far;
  auto detail = format("by up to {:+.6g}", spikes.largest_shift);
  if (too_far > 0) detail += format("; {} beyond the tolerance", too_far);
  return format("{} shifted{}, {} missing and {} extra", shifted, shifted == 0 ? "" : format(" ({})", detail),
                spikes.count(SpikeFate::missing), spikes.count(SpikeFate::extra));
}

std::string difference_in_words(const ComparedPart& part) {
  if (part.shape.count > 0) return part.shape.examples.front();
  if (part.text.count > 0) return part.text.examples.front();
  if (part.spikes)
    return format("of {}, {}", counted(part.spikes->in_reference, "spike"), fates_in_words(*part.spikes));
  const auto& numbers = part.numbers;
  if (numbers.unequal == 0) return format("{} equal", counted(numbers.count, "value"));
  const bool fails = numbers.beyond > 0;
  return format("{} of {} {}, worst at {}", fails ? numbers.beyond : numbers.unequal,
                counted(numbers.count, "value"), fails ? "beyond the tolerance" : "unequal",
                pair_in_words(*numbers.worst, numbers.precision));
}

std::vector<Finding> findings_of(const Comparison& comparison) {
  auto findings = mapped(comparison.set_aside, set_aside_finding);
  for (const auto& part : comparison.parts) {
    auto found = errors_of(part, comparison.tolerance);
    append(found, mapped(part.set_aside, set_aside_finding));
    for (const auto& note : part.notes)
      found.push_back({.severity = Severity::note, .rule = "how-it-was-read", .summary = note});
    for (auto& finding : found) {
      finding.path = part.name;
      if (!part.name.empty()) finding.summary = format("{}: {}", part.name, finding.summary);
    }
    append(findings, found);
  }
  std::ranges::stable_sort(findings, {}, &Finding::severity);
  return findings;
}

}  // namespace warpmend
