#include "commands/trace/fault_findings.hpp"

#include <algorithm>

#include "util/demangle.hpp"
#include "util/format.hpp"
#include "util/pattern.hpp"
#include "util/shell_quote.hpp"

namespace warpmend {
namespace {

constexpr int invalid_value = 1;
constexpr int out_of_memory = 2;

bool is_launch(const DriverError& error) { return contains(error.function, "Launch"); }

std::string outcome_in_words(const Finished& program) {
  return program.succeeded() ? " The program went on, and exited with status 0." : "";
}

Evidence returned(const DriverError& error) {
  const auto call = error.function == "exit" ? "at exit, the driver" : error.function;
  return {format("{} returned {} ({})", call, error.name, error.status)};
}

/// Each launch has a scan behind it, so the first whose scan never ran is the one that faulted.
TraceFinding fatal_error(const FindingContext& context, Finding finding, const Finished& program) {
  const auto& process = context.process;
  if (finding.cause == Cause::not_gpu_related) finding.cause = Cause::illegal_memory_access;
  if (process.unfinished.empty()) {
    finding.summary =
        format("{} It was not in a launch that was watched.{}", finding.summary, outcome_in_words(program));
    return {std::move(finding)};
  }
  const auto& step = process.unfinished.front();
  finding.summary = format("The GPU stopped in {}. {}{}", context.launch_in_words(step), finding.summary,
                           outcome_in_words(program));
  // The message alone leaves a doubt in a log. Here the claim is which launch it was.
  finding.confidence = Confidence::high;
  std::set streams{step.stream};
  for (const auto& other : process.unfinished) {
    if (!streams.insert(other.stream).second) continue;
    finding.confidence = Confidence::medium;
    finding.evidence.push_back({context.launch_in_words(other) + " had not ended either, on another stream"});
  }
  if (process.watched_launches != process.launches) {
    finding.confidence = Confidence::medium;
    finding.evidence.push_back({"a launch before it that was not watched could be the one"});
  }
  if (finding.cause == Cause::illegal_memory_access) {
    const auto filter =
        finding.confidence == Confidence::high
            ? "--kernel-name " + shell_quote("kne=" + process.kernel(step.kernel).symbol) + " "
            : "";
    finding.remedies = {{"Find the thread, the address and, if it was built with -lineinfo, the line:",
                         format("compute-sanitizer {}{}", filter, context.command)}};
  }
  return context.about(step, std::move(finding));
}

/// The runtime looks a kernel up to launch it, but also to ask about it. NCCL asks about all of its own, and
/// some are for newer GPUs. These libraries check their launches, so to go on is to do without that kernel.
bool was_only_asked_for(const ProcessRecord& process, const DriverError& error, const Finished& program) {
  static const Pattern of_the_call(R"(^libcuda(?:rt)?[.-])");
  static const Pattern careful(
      R"(^lib(?:nccl|nvshmem|cu(?:blas|dnn|fft|rand|solver|sparse|tensor)|torch_cuda))");
  if (error.symbol.empty() || is_launch(error) ||
      (!program.succeeded() && process.launches == error.launches))
    return false;
  for (const auto address : process.site(error.site).return_addresses) {
    const auto* library = process.library_at(address);
    const auto name = library ? library->file.filename().string() : "";
    if (!of_the_call.found_in(name)) return careful.found_in(name) || contains(error.symbol, "nccl");
  }
  return false;
}

TraceFinding refused_call(const FindingContext& context, const DriverError& error, Finding finding,
                          const Finished& program) {
  TraceFinding found{.caller = context.symbols.caller_of(context.process, error.site, error.symbol)};
  const bool of_kernel = !error.symbol.empty();
  const auto what = of_kernel ? format("A launch of {} failed, so it never ran.",
                                       shortened(demangled_name(error.symbol), 160))
                              : format("{} failed.", error.function);
  finding.summary = format("{} {}{}", what, finding.summary, outcome_in_words(program));
  if (of_kernel) {
    finding.kernel = demangled(error.symbol);
    found.launch = error.launches;
  }
  // Libraries probe, and pools free their cache and try again.
  const bool may_be_handled = !of_kernel && !is_launch(error) && context.process.launches != 0 &&
                              !error.function.starts_with("cuMemcpy");
  if (program.succeeded() && (may_be_handled || error.status == out_of_memory))
    finding.severity = Severity::warning;
  if (program.succeeded() && is_launch(error))
    finding.remedies.push_back({"Check cudaGetLastError() after each launch."});
  found.finding = std::move(finding);
  return found;
}

TraceFinding slow_kernel(const FindingContext& context, const SlowLaunch& slow) {
  return context.about(
      slow.step,
      {.cause = Cause::launch_timeout,
       .severity = Severity::warning,
       .rule = "kernel-outlasts-watchdog",
       .summary = format("One kernel, {}, ran for {:.1f} s. On a GPU that drives a display, the watchdog "
                         "ends a kernel after as little as 2 s.",
                         context.launch_in_words(slow.step), slow.took.count()),
       .evidence = {{format("nothing else ended on the GPU for {:.1f} s", slow.took.count())}},
       .remedies = {{"Split its work into shorter launches, or run it on a GPU without a display."}}});
}

TraceFinding unwritten_copy(const FindingContext& context, const UnwrittenCopy& copy) {
  return {.finding = {.cause = Cause::uninitialised_value,
                      .confidence = Confidence::medium,
                      .rule = "copy-of-unwritten-memory",
                      .summary = format("The program copied memory to the host that nothing had written: {} "
                                        "of {} bytes, from byte {} on.",
                                        copy.bytes, copy.whole_bytes, copy.first_byte),
                      .evidence = {{"they still held the poison"}},
                      .remedies = {{"Check that the launch that fills this buffer covers all of it."}}},
          .caller = context.symbols.caller_of(context.process, copy.site)};
}

}  // namespace

Finding explained(const DriverError& error, const Diagnoser& diagnoser) {
  // The driver has one status for any bad argument. These are the runtime's words for what it means in a
  // launch.
  const auto text = is_launch(error) && error.status == invalid_value
                        ? "invalid configuration argument"
                        : format("{} ({})", error.text, error.name);
  auto finding = diagnoser.diagnose(format("{}: CUDA error: {}\n", error.function, text), {.failed = true})
                     .faults.at(0)
                     .finding;
  if (finding.cause == Cause::log_incomplete)
    finding = {.cause = Cause::not_gpu_related,
               .rule = "cuda-error",
               .summary = format("The driver said: {}.", error.text)};
  finding.evidence = {returned(error)};
  finding.count = 0;
  return finding;
}

TraceFindings process_faults(const FindingContext& context, const Diagnoser& diagnoser,
                             const Finished& program) {
  TraceFindings findings;
  for (const auto& error : context.process.errors) {
    if (!wire::ends_context(error.status) && was_only_asked_for(context.process, error, program)) continue;
    auto finding = explained(error, diagnoser);
    for (auto& remedy : finding.remedies)
      remedy.command = replace_all(remedy.command, "PROGRAM", context.command);
    if (wire::ends_context(error.status)) {
      findings.push_back(fatal_error(context, std::move(finding), program));
      break;
    }
    auto found = refused_call(context, error, std::move(finding), program);
    const auto says_the_same = [&](const TraceFinding& earlier) {
      return earlier.finding.rule == found.finding.rule &&
             (earlier.finding.kernel == found.finding.kernel || found.finding.kernel.empty());
    };
    if (std::ranges::none_of(findings, says_the_same)) findings.push_back(std::move(found));
  }
  for (const auto& copy : context.process.unwritten) findings.push_back(unwritten_copy(context, copy));
  for (const auto& [kernel, slow] : context.process.slow) findings.push_back(slow_kernel(context, slow));
  return findings;
}

std::optional<TraceFinding> hung_kernel(const FindingContext& context, const Finished& program) {
  const auto& process = context.process;
  const bool faulted = std::ranges::any_of(process.errors, wire::ends_context, &DriverError::status);
  if (process.unfinished.empty() || faulted) return std::nullopt;
  const auto& step = process.unfinished.front();
  const bool hung =
      program.ending == Ending::timed_out && process.waited_at_end > std::min(program.took / 4, Seconds(2));
  return context.about(
      step,
      {.cause = Cause::launch_timeout,
       .severity = hung ? Severity::error : Severity::note,
       .confidence = process.watched_launches == process.launches ? Confidence::high : Confidence::medium,
       .rule = hung ? "kernel-did-not-end" : "kernel-was-running",
       .summary = format("The program {}, and {} had been running for {}.", program.describe(),
                         context.launch_in_words(step), duration_in_words(process.waited_at_end.count())),
       .evidence = {{"the last CUDA call was " + process.last_call}},
       .remedies = {{"If it should be quick, look for a loop whose condition never changes, or a barrier or "
                     "flag that some threads never reach."}}});
}

}  // namespace warpmend
