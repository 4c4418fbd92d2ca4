#include "commands/trace/race_findings.hpp"

#include "util/format.hpp"

namespace warpmend {
namespace {

bool is_a_launch(const StreamAccess& access) { return access.kind == wire::StepKind::launch; }

std::string access_in_words(const FindingContext& context, const StreamAccess& access) {
  const auto* verb = access.writes ? "writes" : "reads";
  if (!is_a_launch(access))
    return format("a {} {} it", access.kind == wire::StepKind::fill ? "fill" : "copy", verb);
  const auto& kernel = context.process.kernel(access.kernel);
  return format("launch {} ({}) {} it as {}", access.launch, shortened(kernel.short_name(), 60), verb,
                kernel.place_in_words(access.slot));
}

bool began_a_survivor(const ProcessRecord& process, const StreamAccess& access) {
  return is_a_launch(access) && std::ranges::any_of(process.flow.survivors(), [&](const Survivor& survivor) {
           return survivor.origin->sighted.step.site == access.site &&
                  survivor.origin->sighted.step.kernel == access.kernel;
         });
}

}  // namespace

TraceFindings race_findings(const FindingContext& context) {
  const auto& process = context.process;
  TraceFindings findings;
  for (const auto& [earlier, later, count] : process.order.races()) {
    const bool did_harm = began_a_survivor(process, earlier) || began_a_survivor(process, later);
    const bool in_graph = earlier.graph_place.is_beside(later.graph_place);
    Finding finding{
        .cause = Cause::nondeterminism,
        .severity = did_harm ? Severity::error : Severity::warning,
        .confidence = did_harm ? Confidence::high : Confidence::medium,
        .rule = "stream-race",
        .summary = format("Two {} use the same memory, and nothing puts them in order: {}, and {}.{}",
                          in_graph ? "branches of a graph" : "streams", access_in_words(context, earlier),
                          access_in_words(context, later),
                          did_harm ? " A value that is not finite began there." : ""),
        .evidence = {{"the first was asked for" + context.place_in_words(earlier.site, earlier.kernel)},
                     {"the second was asked for" + context.place_in_words(later.site, later.kernel)}},
        .remedies =
            {{"Record an event behind the first, and make the second one's stream wait for it. In "
              "PyTorch, that is wait_stream, with record_stream for a tensor that is freed meanwhile."}},
        .count = count};
    if (in_graph)
      finding.remedies = {
          {"Make one node depend on the other. In a capture, record an event behind the first, and make the "
           "second one's stream wait for it."}};
    const wire::Step step{
        {.launch = later.launch, .kernel = later.kernel, .site = later.site, .kind = later.kind}};
    findings.push_back(context.about(step, std::move(finding)));
  }
  return findings;
}

}  // namespace warpmend
