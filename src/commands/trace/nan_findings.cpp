#include "commands/trace/nan_findings.hpp"

#include <algorithm>

#include "commands/trace/inductor_cache.hpp"
#include "commands/trace/kernel_lint.hpp"
#include "commands/trace/launch_inputs.hpp"
#include "util/enums.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/shell_quote.hpp"

namespace warpmend {
namespace {

using Guilty = std::optional<GuiltyInstruction>;

std::string source_in_words(TypeSource source) {
  switch (source) {
    case TypeSource::signature: return "its signature";
    case TypeSource::device_code: return "its device code";
    case TypeSource::contents: return "the contents";
    case TypeSource::option: return "--type";
    case TypeSource::framework: return "the framework";
  }
  unreachable();
}

Evidence type_evidence(const ElementPlace& place) {
  return {format("{}, by {}", id_of(place.type), source_in_words(place.type_source))};
}

std::string fate_in_words(const FindingContext& context, const Survivor& survivor) {
  switch (survivor.fate) {
    case Fate::host:
      return "reached the host" + (survivor.site == 0 ? "" : context.place_in_words(survivor.site));
    case Fate::parameters:
      return "reached the optimizer's parameters or state" + context.place_in_words(survivor.site);
    case Fate::skipped_steps: return "makes the GradScaler skip steps, and no smaller scale mends it";
    case Fate::integers:
      return "decided integers that the program uses, in an argmax, a cast or the like" +
             context.place_in_words(survivor.site);
    case Fate::end: return "was still there when the program ended, or freed that memory";
    case Fate::failure: return "was there shortly before the program failed";
    case Fate::unwatched: return "may have gone on through a launch that was not watched";
  }
  unreachable();
}

/// In a kernel that XLA or torch.compile made. `code` is the guilty line of that kernel, where it is known.
void blame_fused_operation(TraceFinding& found, const FindingContext& context, const Origin& origin,
                           const Sighted& sighted, std::string_view code) {
  const auto& process = context.process;
  const auto& kernel = process.kernel(sighted.step.kernel);
  auto operations = kernel.operations;
  // XLA's dump does not name a library's kernels, but says which call wrote each input of its own.
  if (const auto& reader = origin.first_reader; reader && operations.empty() && &sighted == &origin.sighted) {
    if (const auto call = process.kernel(reader->first).about(reader->second).library_call)
      operations = {*call};
  }
  if (operations.empty())
    operations = inductor_operations(process.python_stack(process.site(sighted.step.site).python_stack),
                                     kernel.symbol);
  if (auto there = operations_on_line(operations, code); !there.empty()) operations = std::move(there);
  const auto suspects = suspects_among(operations, sighted.kind != wire::new_infinity);
  if (suspects.empty()) return;
  found.caller.source = suspects.front().place;
  found.caller.operation = suspects.front().name;
  if (suspects.size() == 1) return;
  found.finding.confidence = Confidence::medium;
  const auto others = mapped(std::span(suspects).subspan(1), [](const FusedOperation& each) {
    return format("{} at {}", each.name, each.place.in_words());
  });
  found.finding.evidence.push_back({format("it may also be {}, in the same kernel", list_in_words(others))});
}

std::string line_at(const SourcePlace& place) {
  const auto text = read_file(place.file).value_or("");
  const auto lines = lines_of(text);
  return place.line >= 1 && std::cmp_less_equal(place.line, lines.size()) ? std::string(lines[place.line - 1])
                                                                          : "";
}

/// With what is known without the launch's buffers.
TraceFinding located(const FindingContext& context, const Survivor& survivor, const Sighted& sighted,
                     std::string rule, const Guilty& guilty) {
  const auto place = context.element_of(sighted);
  const auto& step = sighted.step;
  auto found = context.about(
      step, {.cause = Cause::non_finite_result,
             .confidence = place.type_source == TypeSource::contents ? Confidence::medium : Confidence::high,
             .rule = std::move(rule)});
  found.element = place;
  if (context.process.flow.is_training()) found.step = survivor.origin->training_step;
  auto& evidence = found.finding.evidence;
  if (step.kind != wire::StepKind::launch) return found;
  if (found.caller.operation.empty()) {
    evidence = {type_evidence(place),
                {format("grid {}x{}x{}, block {}x{}x{}", step.grid[0], step.grid[1], step.grid[2],
                        step.block[0], step.block[1], step.block[2])}};
  } else {
    evidence = {{format("launch {}, {}", step.launch,
                        shortened(context.process.kernel(step.kernel).short_name(), 80))}};
  }
  found.instruction = guilty;
  if (guilty && is_users_file(guilty->place.file)) {
    found.caller.source = guilty->place;
  } else {
    blame_fused_operation(found, context, *survivor.origin, sighted, guilty ? line_at(guilty->place) : "");
  }
  return found;
}

/// "launch 3 (scale)", or "log at train.py:8, in step 40"
std::string maker_in_words(const FindingContext& context, const TraceFinding& found, const wire::Step& step) {
  const auto& caller = found.caller;
  const auto when = found.step ? format(", in step {}", *found.step) : "";
  if (caller.operation.empty()) return context.launch_in_words(step) + when;
  if (!caller.source) return caller.operation + when;
  const bool is_backward =
      context.process.site(step.site).phase.is_backward && contains(caller.operation, "Backward");
  return format("{}{} {}{}", caller.operation, is_backward ? ", the backward of" : " at",
                caller.source->in_words(), when);
}

bool is_earliest(const FindingContext& context, const Survivor& survivor) {
  return std::ranges::none_of(context.process.flow.survivors(), [&](const Survivor& other) {
    return other.is_nan && other.origin->sighted.step.launch < survivor.origin->sighted.step.launch;
  });
}

std::string_view which_nan(const FindingContext& context, const Survivor& survivor) {
  const auto& flow = context.process.flow;
  if (!is_earliest(context, survivor)) return "A later NaN";
  return !flow.first_nan() || flow.first_nan() == survivor.origin ||
                 survivor.origin->sighted.kind == wire::doubtful
             ? "The first NaN"
             : "The first NaN that lasted";
}

TraceFinding from_host(const FindingContext& context, const Survivor& survivor, const ElementPlace& place,
                       std::uint32_t site) {
  const auto& step = survivor.origin->sighted.step;
  const auto& function = context.process.site(site).function;
  const auto how =
      site != 0 ? format("came in a copy from the host ({})", function) : "was put there by the host";
  const bool by_launch = step.kind == wire::StepKind::launch;
  TraceFinding found{
      {.cause = Cause::non_finite_result,
       .rule = "nan-from-host",
       .summary = format(
           "{} {}; no kernel made it. It is in {}{}.", which_nan(context, survivor), how, place.words,
           by_launch ? format(", of {}, the first to be given that memory", context.launch_in_words(step))
                     : ""),
       .evidence = {type_evidence(place)},
       .remedies = {{"Look at the host code or the file that fills this buffer."}}}};
  if (place.argument) {
    const auto choice =
        shell_quote(format("{}:{}=int", context.process.kernel(step.kernel).symbol, *place.argument));
    found.finding.remedies.push_back({"If it stands for a missing value, pass over that buffer:",
                                      format("warpmend trace --type {} -- {}", choice, context.command)});
  }
  found.element = place;
  found.element->argument.reset();
  found.caller = context.symbols.caller_of(context.process, site);
  if (context.process.flow.is_training()) found.step = survivor.origin->training_step;
  return found;
}

TraceFinding nan_finding(const FindingContext& context, const Survivor& survivor, const Guilty& guilty) {
  const auto& origin = *survivor.origin;
  const auto& sighted = culprit_of(survivor);
  auto found = located(context, survivor, sighted, "first-nan", guilty);
  found.finding.summary =
      format("{} was written by {}, to {}.",
             origin.is_infinity() ? "The NaN that came of it" : which_nan(context, survivor),
             maker_in_words(context, found, sighted.step), found.element->words);
  if (origin.is_deliberate) {
    found.finding.summary += " The program asked for it there, and then computed with it.";
    // An array may well mark its missing values so.
    if (survivor.fate == Fate::host && !survivor.is_few_numbers) found.finding.severity = Severity::warning;
  }
  if (origin.mask) {
    const auto& step = origin.mask->sighted.step;
    found.finding.evidence.push_back(
        {"its input holds a mask of infinities, made" + context.place_in_words(step.site, step.kernel)});
    found.finding.remedies = {{"Look for a row that is masked whole, or a mask that is multiplied by 0."}};
  }
  return found;
}

TraceFinding infinity_finding(const FindingContext& context, const Survivor& survivor, const Guilty& guilty) {
  const auto& sighted = survivor.origin->sighted;
  auto found = located(context, survivor, sighted,
                       survivor.is_nan ? "infinity-before-nan" : "infinite-result", guilty);
  const bool is_copy = sighted.step.kind != wire::StepKind::launch;
  found.finding.summary =
      format("An infinity was written by {}, to {}{}.",
             is_copy ? "a copy from the host" : maker_in_words(context, found, sighted.step),
             found.element->words, survivor.is_nan ? ", and a NaN came of it" : "");
  found.finding.remedies = {
      {found.element->type == Type::f16
           ? "fp16 ends at 65504. Scale the inputs down first, or compute this in bf16 or fp32."
           : "Look there for an overflow, a division by zero or a logarithm of zero."}};
  // Outside a framework, where the host's own infinities lie is not known.
  if (!survivor.is_nan && !sighted.buffer().is_whole_array) {
    found.finding.severity = sighted.buffer().slot.layout.computed ? Severity::warning : Severity::note;
    found.finding.confidence = Confidence::medium;
  }
  return found;
}

void add_fate(TraceFinding& found, const FindingContext& context, const Survivor& survivor) {
  found.fate = survivor.fate;
  found.finding.evidence.push_back(
      {format("{} {}", survivor.is_nan ? "the NaN" : "it", fate_in_words(context, survivor))});
}

void advise(TraceFinding& nan, const FindingContext& context, bool is_explained, bool poisoned) {
  auto& remedies = nan.finding.remedies;
  if (is_explained) remedies.push_back({"See what follows for its likely cause."});
  if (!remedies.empty()) return;
  remedies.push_back(
      {format("Look {} for 0/0, inf - inf, 0 * inf, or a root or logarithm of a negative number.",
              nan.instruction || !nan.caller.operation.empty() ? "there" : "in that kernel")});
  if (!poisoned)
    remedies.push_back({"Find out whether it reads memory that nothing wrote:",
                        "warpmend trace --poison -- " + context.command});
}

}  // namespace

const Sighted& culprit_of(const Survivor& survivor) {
  const auto& origin = *survivor.origin;
  return survivor.is_nan && origin.first_nan ? *origin.first_nan : origin.sighted;
}

bool overwrote_input(const Sighted& sighted) {
  return sighted.kind != wire::from_host && sighted.buffer().slot.reads && !sighted.buffer().is_new;
}

TraceFinding survivor_finding(const FindingContext& context, const Survivor& survivor, const Guilty& guilty) {
  const auto& sighted = survivor.origin->sighted;
  TraceFinding found;
  if (sighted.kind == wire::from_host) {
    const bool by_launch = sighted.step.kind == wire::StepKind::launch;
    found = from_host(context, survivor, context.element_of(sighted),
                      by_launch ? sighted.buffer().copy_site : sighted.step.site);
  } else {
    found = survivor.origin->is_infinity() ? infinity_finding(context, survivor, guilty)
                                           : nan_finding(context, survivor, guilty);
  }
  add_fate(found, context, survivor);
  return found;
}

TraceFindings explain_survivor(const FindingContext& context, const Survivor& survivor, CulpritCopies copies,
                               bool poisoned) {
  const auto& origin = *survivor.origin;
  const auto& culprit = culprit_of(survivor);
  if (origin.sighted.kind == wire::from_host) return {survivor_finding(context, survivor)};
  const bool is_apart = &culprit != &origin.sighted;
  const auto of_origin =
      is_apart ? CulpritCopies{context.process.copies_of(origin.sighted.step, false)} : copies;
  TraceFindings findings{
      survivor_finding(context, survivor, replay_launch(context, origin.sighted, of_origin))};
  if (is_apart) {
    findings.front().buffers = LaunchInputs(context, origin.sighted, of_origin, poisoned).shown();
    findings.push_back(nan_finding(context, survivor, replay_launch(context, culprit, copies)));
  }
  const LaunchInputs inputs(context, culprit, copies, poisoned);
  if (const auto place = inputs.nan_from_host(); place && !origin.is_infinity()) {
    findings = {from_host(context, survivor, *place, 0)};
    add_fate(findings.front(), context, survivor);
    return findings;
  }
  findings.back().buffers = inputs.shown();
  if (origin.is_infinity()) return findings;

  append(findings, inputs.unwritten());
  const auto lint = is_earliest(context, survivor) ? lint_kernels_behind(context.process, culprit.step.kernel)
                                                   : LaunchedLint{};
  for (const auto& finding : lint.feeding) findings.push_back({finding});
  append(findings, inputs.earlier_nans());
  append(findings, inputs.degenerate());
  for (const auto& finding : lint.others) findings.push_back({finding});
  advise(findings.front(), context, findings.size() > 1, poisoned);
  return findings;
}

TraceFindings poison_findings(const FindingContext& context, const TraceFindings& explained) {
  TraceFindings findings;
  for (const auto& [kernel, sighted] : context.process.poison_reads) {
    const auto launch = sighted.step.launch;
    const auto says_so = [&](const TraceFinding& found) {
      return found.finding.rule == "read-of-unwritten-memory" && found.launch == launch;
    };
    if (std::ranges::any_of(explained, says_so)) continue;
    const auto place = context.element_of(sighted);
    auto& found = findings.emplace_back(context.about(
        sighted.step, unwritten_read("L" + context.launch_in_words(sighted.step).substr(1), place.words)));
    found.finding.confidence = Confidence::medium;
    found.finding.evidence = {{"its code reads that element before it writes any"}};
    found.element = place;
  }
  std::ranges::sort(findings, {}, &TraceFinding::launch);
  return findings;
}

}  // namespace warpmend
