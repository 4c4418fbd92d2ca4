#include "commands/trace/trace.hpp"

#include <algorithm>

#include "commands/trace/buffer_dump.hpp"
#include "commands/trace/fault_findings.hpp"
#include "commands/trace/kernel_lint.hpp"
#include "commands/trace/nan_findings.hpp"
#include "commands/trace/near_misses.hpp"
#include "commands/trace/repetition.hpp"
#include "commands/trace/run_overview.hpp"
#include "os/interrupt.hpp"
#include "toolchain/data_folders.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/shell_quote.hpp"

namespace warpmend {
namespace {

/// The GPU stands still while they are copied, and must not seem hung to a watchdog.
constexpr std::uint64_t summary_limit = 512 * mebibyte;
constexpr std::uint64_t dump_limit = 4096 * mebibyte;

class Investigation {
 public:
  Investigation(const TraceRequest& request, const Environment& environment, TraceSession& session,
                const Diagnoser& diagnoser, Progress& progress)
      : request_(request),
        environment_(environment),
        session_(session),
        diagnoser_(diagnoser),
        progress_(progress),
        settings_{.from = request.from,
                  .every = request.every,
                  .copy_limit = request.dump_folder.empty() ? summary_limit : dump_limit,
                  .poison = request.poison,
                  .digests = request.runs > 1} {}

  Result<TraceReport> conduct() {
    auto run = session_.run({.arguments = request_.command,
                             .environment = environment_,
                             .time_limit = request_.time_limit,
                             .streams = request_.streams},
                            settings_);
    if (!run) return fail(run.error());
    first_ = std::move(*run);
    report_ = overview_of(first_);
    if (auto reason = nothing_watched(first_, diagnoser_, environment_);
        reason && first_.finished.ending == Ending::exited) {
      report_.findings.push_back({std::move(*reason)});
      report_.could_not_tell = true;
      return std::move(report_);
    }
    add_results();
    add_faults();
    if (request_.runs > 1) add_repetition();
    std::ranges::stable_sort(report_.findings, {},
                             [](const TraceFinding& each) { return each.finding.severity; });
    if (report_.watched_launches < report_.launches &&
        (request_.from != 0 || request_.every != 1 || !request_.choices.kernels.empty())) {
      report_.unwatched.push_back(format("{} of the launches, as --kernel, --from or --every asked",
                                         report_.launches - report_.watched_launches));
    }
    return std::move(report_);
  }

 private:
  FindingContext context(const ProcessRecord& process) const {
    return {process, environment_, shell_join(request_.command)};
  }

  void add(TraceFindings findings, const ProcessRecord& process) {
    for (auto& found : findings) {
      if (first_.processes.size() > 1) found.process = process.id;
      report_.findings.push_back(std::move(found));
    }
  }

  /// With no input, and its output unseen.
  std::optional<TracedRun> run_again(std::string_view purpose, wire::Settings settings) {
    if (interrupted() || !first_.finished.ran_to_end()) return std::nullopt;
    progress_.step(format("Run {}: {}", report_.runs + 1, purpose));
    settings.look_for_nans = false;
    auto run = session_.run({.arguments = request_.command,
                             .environment = environment_,
                             .time_limit = request_.time_limit,
                             .output_limit = 0,
                             .should_stop =
                                 [&] {
                                   progress_.tick();
                                   return false;
                                 }},
                            settings);
    if (!run || !run->finished.ran_to_end()) return std::nullopt;
    ++report_.runs;
    if (first_.finished.succeeded() && !run->finished.succeeded())
      add_unique(report_.doubts, "a later run " + run->finished.describe());
    return std::move(*run);
  }

  /// The same process in a second run, which has copied the launch's buffers before it ran.
  const ProcessRecord* rerun_to(std::size_t process, const wire::Step& culprit) {
    if (!request_.second_run) {
      report_.notes.emplace_back(
          "That launch may have overwritten its input. If the program is safe to run twice, add "
          "--second-run always to see what it held, and a Python program's line.");
      return nullptr;
    }
    auto settings = settings_;
    settings.digests = false;
    settings.copy_before = culprit.launch;
    second_ = run_again("getting the inputs of launch " + std::to_string(culprit.launch), settings);
    const auto* twin =
        second_ && process < second_->processes.size() ? &second_->processes[process] : nullptr;
    const auto* copies = twin ? twin->copies_of(culprit, true) : nullptr;
    if (!copies ||
        twin->kernel(copies->step.kernel).symbol != first_.processes[process].kernel(culprit.kernel).symbol) {
      report_.notes.emplace_back(
          "That launch may have overwritten its input, and a second run did not come to the same launch.");
      return nullptr;
    }
    report_.notes.emplace_back(
        "That launch may have overwritten its input, so the inputs shown are those of a second run.");
    return twin;
  }

  void add_nan(std::size_t index) {
    const auto& process = first_.processes[index];
    const auto& nan = *process.history.first_nan();
    CulpritCopies copies{process.copies_of(nan.step, false)};
    const auto* twin = overwrote_input(process) || (!copies.after && nan.kind != wire::from_host)
                           ? rerun_to(index, nan.step)
                           : nullptr;
    if (twin) copies.before = twin->copies_of(nan.step, true);
    auto findings = explain_nan(context(process), copies, request_.poison);
    if (auto frames = python_frames(twin ? session_.python_stack(*twin, nan.step.launch) : "");
        !frames.empty())
      findings.front().stack = std::move(frames);
    add(std::move(findings), process);
    if (nan.kind != wire::from_host && !process.kernel(nan.step.kernel).code.ptx) {
      report_.notes.emplace_back(
          "That kernel has no PTX for this GPU, so it could not be checked for values that were never set.");
    }
    if (request_.dump_folder.empty()) return;
    auto files = dump_buffers(context(process), copies, request_.dump_folder);
    report_.dumped = files.value_or(Paths());
    if (!files) report_.notes.push_back(format("The buffers were not saved: {}.", files.error().message));
  }

  void add_results() {
    const auto& processes = first_.processes;
    const auto earliest = std::ranges::min_element(processes, {}, [](const ProcessRecord& process) {
      return process.history.first_nan() ? process.nan_seen : Seconds::max();
    });
    if (earliest != processes.end() && earliest->history.first_nan()) {
      add_nan(earliest - processes.begin());
      return;
    }
    if (!request_.dump_folder.empty())
      report_.notes.emplace_back("There was no NaN, so no buffers were saved.");
    for (const auto& process : processes) add(near_misses(context(process)), process);
  }

  void add_faults() {
    bool explained = false;
    for (const auto& process : first_.processes) {
      auto faults = process_faults(context(process), diagnoser_, first_.finished);
      if (auto hung =
              first_.finished.ran_to_end() ? std::nullopt : hung_kernel(context(process), first_.finished))
        faults.push_back(std::move(*hung));
      explained = explained || std::ranges::any_of(faults, &TraceFinding::is_error);
      // A kernel that never ran is why later ones read garbage.
      const auto earlier = static_cast<std::ptrdiff_t>(report_.findings.size());
      const bool came_first = earlier != 0 && !faults.empty() && faults.front().is_error() &&
                              faults.front().launch &&
                              faults.front().launch <= report_.findings.front().launch;
      add(std::move(faults), process);
      if (came_first)
        std::rotate(report_.findings.begin(), report_.findings.begin() + earlier,
                    report_.findings.begin() + earlier + 1);
    }
    auto ending = ending_finding(report_);
    if (!ending) return;
    // Programs that notice a NaN exit with a status of their own.
    if (ending->basis == Basis::exit_status)
      explained = std::ranges::any_of(report_.findings, &TraceFinding::is_error);
    if (explained) {
      ending->severity = Severity::note;
      ending->remedies.clear();
    }
    report_.findings.push_back({std::move(*ending)});
  }

  void add_repetition() {
    const auto found = repeat_runs(first_, request_.runs, [&](std::uint64_t copy_after) {
      auto settings = settings_;
      settings.copy_after = copy_after;
      return run_again("comparing results", settings);
    });
    if (report_.runs < request_.runs) {
      report_.notes.push_back(format("Only {} of the {} runs ended.", report_.runs, request_.runs));
      report_.doubts.emplace_back("not every run ended");
    }
    if (!found.divergence) {
      if (report_.runs > 1)
        report_.notes.push_back(
            format("Every watched launch gave the same results in all {} runs.", report_.runs));
      return;
    }
    const auto& process = first_.processes[found.process];
    TraceFindings findings{divergence_finding(context(process), *found.divergence, found.copies)};
    if (findings.front().finding.severity == Severity::error && !process.history.first_nan()) {
      for (auto& finding :
           lint_kernels_behind(process, process.digests.at(found.divergence->launch).kernel).feeding)
        findings.push_back({std::move(finding)});
    }
    add(std::move(findings), process);
  }

  const TraceRequest& request_;
  const Environment& environment_;
  TraceSession& session_;
  const Diagnoser& diagnoser_;
  Progress& progress_;
  wire::Settings settings_;
  TracedRun first_;
  std::optional<TracedRun> second_;
  TraceReport report_;
};

}  // namespace

std::string rerun_notice(const TraceRequest& request) {
  Strings reasons;
  if (request.runs > 1) {
    reasons.push_back(
        format("--repeat runs the program {} times, and up to {} more times if the runs differ.",
               request.runs, most_added_runs));
  }
  if (request.second_run)
    reasons.emplace_back(
        "--second-run always runs the program again if a launch overwrites its input with a NaN.");
  return reasons.empty() ? "" : join(reasons, " ") + " Each run writes the program's files anew.";
}

Result<TraceReport> trace_program(const TraceRequest& request, const Environment& environment,
                                  const Catalog& catalog, Progress& progress) {
  const auto driver = probe_driver(environment, false);
  if (driver.library.empty())
    return TraceReport{.findings = {{no_driver(driver)}}, .runs = 0, .could_not_tell = true};
  if (const auto made = request.dump_folder.empty() ? Result<>() : make_folders(request.dump_folder); !made)
    return fail(made.error());
  const auto diagnoser = Diagnoser::load(catalog, data_folders(environment, current_folder()));
  if (!diagnoser) return fail(diagnoser.error());
  auto session = TraceSession::open(driver.library, environment, request.choices);
  if (!session) return fail(session.error());
  return Investigation(request, environment, *session, *diagnoser, progress).conduct();
}

}  // namespace warpmend
