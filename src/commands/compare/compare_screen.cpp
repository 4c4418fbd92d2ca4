#include <algorithm>
#include <cmath>
#include <map>

#include "commands/compare/compare_report.hpp"
#include "numerics/compare.hpp"
#include "numerics/comparison_findings.hpp"
#include "render/findings_screen.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

constexpr std::size_t most_findings = 8;
constexpr std::size_t most_parts = 30;

std::string bin_name(std::size_t bin, std::size_t bins) {
  if (bin == 0) return "under 1e-15";
  return bin + 1 == bins ? "1 or more" : format("from 1e{}", static_cast<int>(bin) - 16);
}

void add_histogram(Screen& screen, const NumberStatistics& numbers) {
  std::vector<std::pair<std::string, std::uint64_t>> rows{{"none", numbers.count - numbers.unequal}};
  for (std::size_t bin = 0; bin < numbers.histogram.size(); ++bin)
    rows.emplace_back(bin_name(bin, numbers.histogram.size()), numbers.histogram.at(bin));
  rows.emplace_back("not finite", numbers.non_finite);
  screen.label("Spread").verbatim("relative error       values", Tone::faint);
  for (const auto& [name, count] : rows) {
    const double share = static_cast<double>(count) / static_cast<double>(numbers.count);
    if (count > 0)
      screen.verbatim(format("{:<14}{:>13}  {:#<{}}", name, count, "", std::lround(std::ceil(30 * share))));
  }
}

void add_parts(Screen& screen, const Comparison& comparison) {
  const auto parts = unequal_parts(comparison);
  if (parts.empty()) return;
  std::vector<Strings> rows{{"Part", "Verdict", "Difference"}};
  for (std::size_t i = 0; i < std::min(parts.size(), most_parts); ++i)
    rows.push_back({parts[i]->name, std::string(id_of(parts[i]->agreement)), difference_in_words(*parts[i])});
  screen.table(rows);
  if (parts.size() > most_parts)
    screen.prose(format("and {} more; --json lists all", parts.size() - most_parts));
  screen.blank();
}

std::string verdict_in_words(const Comparison& comparison) {
  auto verdict = replace_all(id_of(comparison.agreement), "-", " ");
  if (comparison.parts.size() > 1) {
    verdict +=
        format(": {} of {} parts agree",
               std::ranges::count_if(comparison.parts,
                                     [](const auto& part) { return part.agreement != Agreement::different; }),
               comparison.parts.size());
  }
  if (comparison.agreement != Agreement::identical)
    verdict += format(" ({})", tolerance_in_words(comparison));
  const auto aside = set_aside_in_words(comparison);
  return aside.empty() ? verdict : format("{}, with {} set aside", verdict, aside);
}

}  // namespace

Tone tone_of(Agreement agreement) { return agreement == Agreement::different ? Tone::bad : Tone::good; }

std::string tolerance_in_words(const Comparison& comparison) {
  const auto& tolerance = comparison.tolerance;
  Strings limits;
  if (tolerance.absolute > 0) limits.push_back(format("atol {:g}", tolerance.absolute));
  if (tolerance.relative > 0) limits.push_back(format("rtol {:g}", tolerance.relative));
  if (tolerance.ulps) limits.push_back(counted(*tolerance.ulps, "ULP"));
  if (tolerance.l2) limits.push_back(format("relative L2 {:g}", *tolerance.l2));
  if (tolerance.time > 0) limits.push_back(format("{:g} in time", tolerance.time));
  if (comparison.noise_runs > 0)
    limits.push_back(format("the noise of {}", counted(comparison.noise_runs, "run")));
  return limits.empty() ? "no tolerance was given" : list_in_words(limits, limits.size());
}

std::string set_aside_in_words(const Comparison& comparison) {
  std::map<std::string_view, std::uint64_t> counts;
  for (const auto& aside : comparison.set_aside) counts[aside.noun] += aside.count;
  for (const auto& part : comparison.parts) {
    for (const auto& aside : part.set_aside) counts[aside.noun] += aside.count;
  }
  return list_in_words(mapped(counts, [](const auto& entry) { return counted(entry.second, entry.first); }),
                       counts.size());
}

std::vector<Finding> first_findings(const Comparison& comparison, std::size_t most) {
  auto findings = comparison.findings;
  if (findings.size() <= most) return findings;
  const auto summary =
      format("{} not shown; --json lists all.", counted(findings.size() - most, "further finding"));
  findings.resize(most);
  findings.push_back({.severity = Severity::note, .summary = summary});
  return findings;
}

std::vector<std::pair<std::string, std::string>> facts_of(const ComparedPart& part) {
  std::vector<std::pair<std::string, std::string>> facts;
  if (const auto& spikes = part.spikes) {
    facts.emplace_back("Spikes", format("{} against {}, from {}", spikes->in_reference, spikes->in_candidate,
                                        counted(spikes->cells, "cell")));
    if (!spikes->drift_begins) return facts;
    facts.emplace_back(
        "Match", format("{} at the same time, {}", spikes->count(SpikeFate::same), fates_in_words(*spikes)));
    facts.emplace_back("Drift", format("begins at time {:g}", *spikes->drift_begins));
    if (spikes->shifts_begin > spikes->drift_begins)
      facts.back().second += format("; the first shift is at {:g}", *spikes->shifts_begin);
    return facts;
  }
  const auto& numbers = part.numbers;
  facts.emplace_back("Values", format("{} compared, {} unequal, {} beyond the tolerance", numbers.count,
                                      numbers.unequal, numbers.beyond));
  if (numbers.unequal == 0) return facts;
  facts.emplace_back("First", pair_in_words(*numbers.first, numbers.precision));
  facts.emplace_back("Worst", pair_in_words(*numbers.worst, numbers.precision));
  if (numbers.unequal == numbers.non_finite) return facts;
  const auto ulps = numbers.precision.is_integer() || numbers.most_ulps >= 100'000
                        ? ""
                        : format(", {} of {}", counted(numbers.most_ulps, "ULP"), numbers.precision.name());
  facts.emplace_back("Errors",
                     format("at most {:.3g} absolute, {:.3g} relative{}; relative L2 {:.3g}",
                            numbers.largest.absolute, numbers.largest.relative, ulps, numbers.relative_l2));
  return facts;
}

std::vector<const ComparedPart*> unequal_parts(const Comparison& comparison) {
  std::vector<const ComparedPart*> parts;
  for (const auto agreement : {Agreement::different, Agreement::within_tolerance}) {
    for (const auto& part : comparison.parts) {
      if (part.agreement == agreement) parts.push_back(&part);
    }
  }
  return parts;
}

std::string comparison_screen(const Comparison& comparison, Style style) {
  Screen screen(style);
  const bool is_single = comparison.parts.size() == 1;
  auto findings = first_findings(comparison, most_findings);
  for (auto& finding : findings) {
    // The figures below show the same.
    const bool is_repeated = is_single && finding.basis == Basis::statistics;
    if (is_repeated) finding.evidence.clear();
    if (finding.severity == Severity::error && !finding.evidence.empty() &&
        contains(finding.summary, finding.evidence.front().text))
      finding.evidence.erase(finding.evidence.begin());
  }
  add_findings(screen, findings);
  if (!findings.empty()) screen.blank();
  if (!is_single) {
    add_parts(screen, comparison);
  } else if (const auto& part = comparison.parts.front(); part.spikes || part.numbers.count > 0) {
    for (const auto& [label, text] : facts_of(part)) screen.label(label).prose(text);
    if (part.numbers.unequal > 0) add_histogram(screen, part.numbers);
  }
  screen.label("Result").prose(verdict_in_words(comparison), tone_of(comparison.agreement));
  return screen.text();
}

}  // namespace warpmend
