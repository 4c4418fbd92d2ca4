#include "commands/trace/near_misses.hpp"

#include "util/format.hpp"

namespace warpmend {

TraceFindings near_misses(const FindingContext& context) {
  TraceFindings findings;
  const auto& history = context.process.history;
  const auto add = [&](const Sighted& sighted, Finding finding) {
    const auto place = context.element_of(sighted);
    finding.cause = Cause::non_finite_result;
    finding.evidence = {{format("{}: {}", context.launch_in_words(sighted.step), place.words)}};
    findings.push_back(context.about(sighted.step, std::move(finding)));
    findings.back().element = place;
  };
  if (const auto& doubt = history.first_doubt()) {
    add(*doubt,
        {.severity = Severity::warning,
         .confidence = Confidence::low,
         .rule = "nan-or-integer",
         .summary =
             "A launch wrote bits that are a NaN if the buffer holds fp32, and nothing shows what it holds.",
         .remedies = {{"If it does, say so:", "warpmend trace --type fp32 -- " + context.command}}});
  }
  if (const auto& infinity = history.first_infinity()) {
    add(*infinity,
        {.severity = Severity::note,
         .rule = "infinity-without-nan",
         .summary =
             "A launch wrote an infinity, which a mask or a starting value may well be. No NaN came of it."});
  }
  return findings;
}

}  // namespace warpmend
