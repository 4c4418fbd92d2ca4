#include "commands/trace/near_misses.hpp"

#include "util/format.hpp"

namespace warpmend {

TraceFindings near_misses(const FindingContext& context) {
  TraceFindings findings;
  const auto& flow = context.process.flow;
  const auto add = [&](const Sighted& sighted, Finding finding) {
    const auto place = context.element_of(sighted);
    finding.cause = Cause::non_finite_result;
    auto& found = findings.emplace_back(context.about(sighted.step, std::move(finding)));
    auto maker = found.caller.operation;
    if (maker.empty())
      maker = sighted.step.kind == wire::StepKind::launch ? context.launch_in_words(sighted.step)
                                                          : "a copy from the host";
    found.finding.evidence = {{format("{}: {}", maker, place.words)}};
    found.element = place;
  };
  const auto& survivors = flow.survivors();
  if (const auto& doubt = flow.first_doubt(); doubt && survivors.empty()) {
    add(doubt->sighted,
        {.severity = Severity::warning,
         .confidence = Confidence::low,
         .rule = "nan-or-integer",
         .summary =
             "A launch wrote bits that are a NaN if the buffer holds fp32, and nothing shows what it holds.",
         .remedies = {{"If it does, say so:", "warpmend trace --type fp32 -- " + context.command}}});
  }
  const auto& first = flow.first_nan() ? flow.first_nan() : flow.first_infinity();
  const auto is_like_first = [&](const Survivor& survivor) {
    return survivor.origin->sighted.step.site == first->sighted.step.site;
  };
  // The fate of those in the last step is not known.
  const auto is_as_early = [&](const Survivor& survivor) {
    const auto& origin = *survivor.origin;
    return flow.is_training() ? origin.training_step <= first->training_step
                              : origin.sighted.step.launch <= first->sighted.step.launch;
  };
  if (!first || std::ranges::any_of(survivors, is_like_first) ||
      std::ranges::any_of(survivors, is_as_early) || (!flow.first_nan() && !survivors.empty()))
    return findings;
  const auto skipped = flow.skipped_steps() == 0 || !survivors.empty()
                           ? ""
                           : format(" The loss scaler skipped {}, as it does to find its scale.",
                                    counted(flow.skipped_steps(), "step"));
  if (!flow.first_nan()) {
    add(first->sighted,
        {.severity = Severity::note,
         .rule = "infinity-without-nan",
         .summary =
             "A launch wrote an infinity, which a mask or a starting value may well be. No NaN came of it." +
             skipped});
    return findings;
  }
  const auto summary =
      survivors.empty()
          ? format("NaNs were made {}, and none reached the host, the parameters or the program's end.",
                   flow.nan_origins() <= 1 ? "once" : counted(flow.nan_origins(), "time"))
          : "Other NaNs came before that, and to nothing.";
  add(first->sighted, {.severity = Severity::note,
                       .rule = "harmless-nan",
                       .summary = summary + skipped + " This was the first:"});
  return findings;
}

}  // namespace warpmend
