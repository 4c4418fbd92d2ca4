#include "commands/trace/trace.hpp"

#include <algorithm>
#include <atomic>

#include "commands/trace/buffer_dump.hpp"
#include "commands/trace/fault_findings.hpp"
#include "commands/trace/kernel_lint.hpp"
#include "commands/trace/nan_findings.hpp"
#include "commands/trace/near_misses.hpp"
#include "commands/trace/race_findings.hpp"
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

using ProcessSurvivor = std::pair<std::size_t, const Survivor*>;

/// By when they began. What a collective brought from another rank is that rank's to explain.
std::vector<ProcessSurvivor> survivors_in_order(const std::deque<ProcessRecord>& processes) {
  std::vector<ProcessSurvivor> all;
  for (std::size_t i = 0; i < processes.size(); ++i) {
    for (const auto& survivor : processes[i].flow.survivors()) all.emplace_back(i, &survivor);
  }
  std::ranges::stable_sort(all, {}, [](const ProcessSurvivor& each) {
    const auto& origin = *each.second->origin;
    return std::tuple(!each.second->is_nan, origin.traits.now, origin.sighted.step.launch);
  });
  const auto is_received = [&](const ProcessSurvivor& each) {
    const auto& sighted = each.second->origin->sighted;
    const auto& process = processes[each.first];
    // Some collectives go by way of the host.
    return process.kernel(sighted.step.kernel).is_collective ||
           (process.rank && sighted.kind == wire::from_host && each != all.front());
  };
  std::vector<ProcessSurvivor> own;
  std::ranges::remove_copy_if(all, std::back_inserter(own), is_received);
  return own.empty() ? all : own;
}

class Investigation {
 public:
  Investigation(const TraceRequest& request, const Environment& environment, TraceSession& session,
                const Diagnoser& diagnoser, Progress& progress)
      : request_(request),
        environment_(environment),
        session_(session),
        diagnoser_(diagnoser),
        progress_(progress),
        symbols_(environment),
        settings_{.from = request.from,
                  .every = request.every,
                  .copy_limit = request.dump_folder.empty() ? summary_limit : dump_limit,
                  .poison = request.poison,
                  .digests = request.runs > 1,
                  .magnitudes = request.timelines} {}

  Result<TraceReport> conduct() {
    auto run = session_.run({.arguments = request_.command,
                             .environment = environment_,
                             .time_limit = request_.time_limit,
                             .should_stop = [&] { return request_.stop && has_survivor_; },
                             .streams = request_.streams},
                            settings_,
                            [&](const auto& process, const auto& survivor) { announce(process, survivor); });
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
    for (const auto& process : first_.processes) add_timeline(process);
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
  FindingContext context(const ProcessRecord& process) {
    return {process, environment_, symbols_, shell_join(request_.command)};
  }

  void add(TraceFindings findings, const ProcessRecord& process) {
    for (auto& found : findings) {
      if (first_.processes.size() > 1) found.process = process.id;
      found.rank = process.rank;
      report_.findings.push_back(std::move(found));
    }
  }

  /// With no input, and its output unseen.
  std::optional<TracedRun> run_again(std::string_view purpose, wire::Settings settings) {
    if (interrupted() || !first_.finished.ran_to_end()) return std::nullopt;
    progress_.step(format("Run {}: {}", report_.runs + 1, purpose));
    settings.look_for_nans = settings.magnitudes = false;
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

  /// Only the first that is known. Which of several began first shows at the end.
  void announce(const ProcessRecord& process, const Survivor& survivor) {
    // The end is near then, and the report with it.
    if (survivor.fate == Fate::end || has_survivor_) return;
    const auto found = survivor_finding(context(process), survivor);
    if (!found.is_error()) return;
    const auto& source = found.caller.source;
    if (request_.announce) {
      request_.announce(format("{}{}{}", process.rank ? format("rank {}: ", *process.rank) : "",
                               found.finding.summary,
                               source && !contains(found.finding.summary, source->in_words())
                                   ? format(" From {}.", source->in_words())
                                   : ""));
    }
    has_survivor_ = true;
  }

  /// The launch's buffers before it ran, from a second run.
  const BufferCopies* rerun_to(std::size_t process, const wire::Step& culprit) {
    if (!request_.second_run) {
      report_.notes.emplace_back(
          "That launch may have overwritten its input. If the program is safe to run twice, add "
          "--second-run always to see what it held.");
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
    return copies;
  }

  void add_survivor(std::size_t index, const Survivor& survivor, bool is_first) {
    const auto& process = first_.processes[index];
    const auto& culprit = culprit_of(survivor);
    CulpritCopies copies{process.copies_of(culprit.step, false)};
    const bool by_kernel = culprit.kind != wire::from_host && culprit.step.kind == wire::StepKind::launch;
    if (is_first && by_kernel && (overwrote_input(culprit) || (!copies.after && request_.second_run)))
      copies.before = rerun_to(index, culprit.step);
    auto findings = explain_survivor(context(process), survivor, copies, request_.poison);
    // A compiler makes several kernels of one line, and every rank runs it.
    const auto says_the_same = [&, &found = findings.front()](const TraceFinding& known) {
      return !found.caller.operation.empty() && found.caller.source &&
             known.caller.source == found.caller.source && known.caller.operation == found.caller.operation;
    };
    if (std::ranges::any_of(report_.findings, says_the_same)) return;
    add(std::move(findings), process);
    if (!is_first) return;
    if (by_kernel && !culprit.buffer().is_whole_array && !process.kernel(culprit.step.kernel).code.ptx) {
      report_.notes.emplace_back(
          "That kernel has no PTX for this GPU, so it could not be checked for values that were never set.");
    }
    if (request_.dump_folder.empty()) return;
    auto files = dump_buffers(context(process), culprit, copies, request_.dump_folder);
    report_.dumped = files.value_or(Paths());
    if (!files) report_.notes.push_back(format("The buffers were not saved: {}.", files.error().message));
  }

  void add_results() {
    const auto& processes = first_.processes;
    const auto survivors = survivors_in_order(processes);
    for (const auto& process : processes) add(race_findings(context(process)), process);
    for (const auto& [index, survivor] : survivors)
      add_survivor(index, *survivor, survivor == survivors.front().second);
    if (survivors.empty() && !request_.dump_folder.empty())
      report_.notes.emplace_back("No NaN survived, so no buffers were saved.");
    for (const auto& process : processes) add(poison_findings(context(process), report_.findings), process);
    // Ranks do the same, so one's note stands for all.
    for (const auto& process : processes) {
      auto misses = near_misses(context(process));
      std::erase_if(misses, [&](const TraceFinding& miss) {
        return std::ranges::any_of(report_.findings, [&](const TraceFinding& known) {
          return known.finding.rule == miss.finding.rule;
        });
      });
      add(std::move(misses), process);
    }
  }

  void add_timeline(const ProcessRecord& process) {
    Timeline timeline{process.rank ? format("rank {}", *process.rank) : format("process {}", process.id),
                      process.magnitudes.launches_each()};
    double record = 0;
    for (const auto& span : process.magnitudes.spans()) {
      auto& point =
          timeline.points.emplace_back(Timeline::Point{timeline.points.size() * timeline.launches_each,
                                                       span.largest, "", span.has_nan, span.has_infinity});
      // The page names no others, and finding a name is slow.
      if (point.largest == 0 || point.largest < 2 * record) continue;
      record = point.largest;
      const auto& kernel = process.kernel(span.kernel);
      const auto caller = symbols_.caller_of(process, span.site, kernel.symbol);
      point.writer = format("{}{}{}", caller.operation.empty() ? kernel.short_name() : caller.operation,
                            caller.source ? " at " + caller.source->in_words() : "",
                            caller.module.empty() ? "" : " in " + caller.module);
    }
    if (!timeline.points.empty()) report_.timelines.push_back(std::move(timeline));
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
    if (findings.front().finding.severity == Severity::error && process.flow.survivors().empty()) {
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
  Symbolizer symbols_;
  std::atomic<bool> has_survivor_ = false;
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
