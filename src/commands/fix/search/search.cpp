// A depth-first search. At each failure the candidates are replayed on the failing compiles, in parallel, and
// the cheapest that removes the fault is taken. If a new fault shows behind it, the search goes on from
// there; if none does, the whole plan is built. Spare cores meanwhile try the alternatives that the report
// will show.
#include "commands/fix/search/search.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "commands/fix/search/task_pool.hpp"
#include "os/interrupt.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

using Kind = TrialOutcome::Kind;

constexpr std::size_t longest_plan = 12;
constexpr std::size_t most_alternatives = 4;
// Once the fix is proved, alternatives may go on until this many times the two builds that cannot be avoided.
constexpr double time_for_alternatives = 1.8;
constexpr Seconds longest_wait_for_alternatives{20};

struct Branch {
  FixCandidate candidate;
  TaskPtr probe;
  bool settled = false;
};

struct Alternative {
  Attempt attempt;
  TaskPtr probe;
  TaskPtr build;
};

std::string shortfall(const TrialOutcome& outcome) {
  if (outcome.kind != Kind::failed) return outcome.detail;
  const auto& first = outcome.failure->first().finding;
  return outcome.failure->calls.empty() ? "fails on " + std::string(id_of(first.cause))
                                        : counted(outcome.failure->error_count(), "error");
}

bool refutes(const TrialOutcome& probe, const Failure& before, const FixCandidate& candidate) {
  return probe.kind == Kind::failed && !candidate.port &&
         (candidate.would_show || probe.failure->still_has(before.first()));
}

/// Whether a later change of this kind could make an earlier one needless.
bool reaches_far(const Change& change) {
  return !std::holds_alternative<AddIncludes>(change) && !std::holds_alternative<LimitJobs>(change) &&
         !std::holds_alternative<UseLibrary>(change) && !std::holds_alternative<SetRunPath>(change) &&
         !std::holds_alternative<LinkDeviceCode>(change) && !std::holds_alternative<EditSources>(change) &&
         !std::holds_alternative<AddHostFlags>(change) && !std::holds_alternative<RenamePackage>(change) &&
         !std::holds_alternative<AddPipOption>(change);
}

/// Such a fault is not the user's, and is no part of the report.
bool was_caused_by(const Plan& plan, const Failure& failure) {
  constexpr std::array misfits{Cause::mixed_toolkits, Cause::host_compiler_unsupported,
                               Cause::host_libc_unsupported};
  const auto& fault = failure.first();
  return std::ranges::any_of(plan, [&](const Step& step) {
    const auto& change = step.candidate.changes.front();
    if (const auto* port = std::get_if<EditSources>(&change)) {
      return !fault.clues.files.empty() && std::ranges::any_of(port->edits, [&](const auto& file) {
        return file.second.is_new && file.first.filename() == Path(fault.clues.files.front()).filename();
      });
    }
    return std::holds_alternative<UseToolkit>(change) && step.failure->toolkit &&
           has(misfits, fault.finding.cause);
  });
}

/// A value in the wrong form, or a patch in the wrong place, breaks the build before any source is read.
bool may_come_from_the_route(const Failure& failure) {
  const auto cause = failure.first().finding.cause;
  return cause == Cause::arch_undetected || cause == Cause::compiler_flag ||
         (cause == Cause::not_gpu_related && failure.calls.empty() && failure.workspace);
}

class Search {
 public:
  Search(Trials& trials, const SearchSettings& settings, Progress& progress)
      : trials_(trials), settings_(settings), progress_(progress), pool_(settings.jobs - 1) {}

  SearchResult run(const FailurePtr& failure) {
    if (solve(failure, {})) {
      for (const auto& step : result_.plan)
        std::erase_if(result_.attempts, [&](const Attempt& a) {
          return a.failure == step.failure && a.candidate.title == step.candidate.title;
        });
    }
    result_.out_of_time = !result_.proof && clock_.elapsed() > settings_.budget;
    return std::move(result_);
  }

 private:
  bool must_stop() const { return interrupted() || clock_.elapsed() > settings_.budget; }
  TrialControl foreground() const {
    return {.cancelled = [this] { return must_stop(); }};
  }

  void note(const FailurePtr& failure, const FixCandidate& candidate, Verdict status, std::string detail,
            std::string command = "") {
    result_.attempts.push_back({failure, candidate, status, std::move(detail), std::move(command), {}});
  }

  void record_path(const Plan& plan, const FailurePtr& last) {
    result_.plan = plan;
    result_.path.clear();
    for (const auto& step : plan) result_.path.emplace_back(step.failure, step.candidate);
    if (last) result_.path.emplace_back(last, std::nullopt);
  }

  std::vector<Branch>& open_branches(const FailurePtr& failure, const Plan& plan) {
    auto& branches = branches_[failure];
    for (auto& candidate : trials_.propose(*failure, plan)) {
      const auto same = [&](const Branch& old) {
        return old.candidate.title == candidate.title &&
               old.candidate.wanted.has_value() == candidate.wanted.has_value();
      };
      if (std::ranges::any_of(branches, same)) continue;
      auto probe =
          std::make_shared<Task>([this, failure, changes = candidate.changes](const TrialControl& control) {
            return trials_.probe(*failure, changes, control);
          });
      branches.push_back({std::move(candidate), std::move(probe)});
    }
    return branches;
  }

  /// The first branch is left to the calling thread. Guesses wait until they are needed.
  void probe_ahead(const std::vector<Branch>& branches, std::size_t next) {
    const bool guessing = branches[next].candidate.cost >= cost::guess;
    std::vector<std::size_t> kinds{branches[next].candidate.changes.front().index()};
    for (std::size_t i = next + 1; i < branches.size(); ++i) {
      const auto& candidate = branches[i].candidate;
      if (candidate.changes.empty() || !candidate.ruled_out.empty() || candidate.port ||
          (candidate.cost >= cost::guess && !guessing))
        continue;
      if (guessing || !has(kinds, candidate.changes.front().index())) pool_.offer(branches[i].probe);
      kinds.push_back(candidate.changes.front().index());
    }
  }

  bool solve(const FailurePtr& failure, const Plan& plan) {
    // Meeting a dead end again means that it does not depend on how the earlier faults were mended.
    const auto signature = join(subjects_of(failure->first()), " ");
    if (const auto seen = dead_ends_.find(signature); seen != dead_ends_.end()) {
      hopeless_ = ++seen->second >= 2;
      return false;
    }
    auto& branches = open_branches(failure, plan);
    for (std::size_t i = 0; i < branches.size() && plan.size() < longest_plan && !hopeless_ && !must_stop();
         ++i) {
      branches[i].settled = true;
      const auto candidate = branches[i].candidate;
      if (!candidate.ruled_out.empty()) {
        note(failure, candidate, Verdict::refuted, candidate.ruled_out);
      } else if (candidate.wanted) {
        if (install(failure, candidate)) open_branches(failure, plan);
      } else {
        probe_ahead(branches, i);
        if (try_candidate(failure, plan, candidate, *branches[i].probe)) return true;
      }
    }
    if (result_.path.empty() && !was_caused_by(plan, *failure)) record_path(plan, failure);
    dead_ends_.emplace(signature, 0);
    return false;
  }

  bool install(const FailurePtr& failure, const FixCandidate& candidate) {
    const auto installed =
        settings_.allow_install ? trials_.install(*candidate.wanted) : fail("not installed");
    if (!installed) note(failure, candidate, Verdict::untested, installed.error().message);
    return installed.has_value();
  }

  bool try_candidate(const FailurePtr& failure, Plan plan, const FixCandidate& candidate, Task& probe_task) {
    progress_.step(format("Round {}: trying {}", plan.size() + 1, candidate.title));
    const auto& probe = probe_task.outcome(foreground());
    if (must_stop() || (probe.kind == Kind::unknown && candidate.would_show)) return false;
    const auto comes_back = [&](const Step& step) {
      return !step.candidate.port && probe.failure->still_has(step.failure->first());
    };
    if (refutes(probe, *failure, candidate) ||
        (probe.kind == Kind::failed && std::ranges::any_of(plan, comes_back))) {
      note(failure, candidate, Verdict::refuted, shortfall(probe));
      return false;
    }
    plan.push_back({candidate, failure});
    if (probe.kind != Kind::failed) return build(plan, probe.kind == Kind::passed);
    if (!trials_.command_for(plan)) return give_up(plan.back(), "");
    return solve(probe.failure, plan) || lead_nowhere(plan.back(), *probe.failure);
  }

  bool give_up(const Step& step, const std::string& last_shortfall) {
    const bool was_built = !last_shortfall.empty();
    note(step.failure, step.candidate, was_built ? Verdict::refuted : Verdict::untested,
         was_built ? last_shortfall : "found no place in the build to make this change");
    return false;
  }

  bool lead_nowhere(const Step& step, const Failure& next) {
    if (!must_stop())
      note(step.failure, step.candidate, Verdict::refuted,
           format("gets further, then fails on {}", id_of(next.first().finding.cause)));
    return false;
  }

  /// The step whose route did not work: its fault is back, or its change never reached the compiler.
  static std::optional<std::size_t> ineffective_step(const Plan& plan, const TrialOutcome& outcome) {
    if (outcome.kind == Kind::rejected) return outcome.ineffective_step;
    for (std::size_t i = plan.size(); i-- > 0;) {
      // A port has one route. If its fault is back, it has missed some places, and another round may find
      // them.
      if (!plan[i].candidate.port && outcome.failure->still_has(plan[i].failure->first())) return i;
    }
    return std::nullopt;
  }

  /// Builds the plan, going through its steps' routes until one takes effect.
  bool build(Plan plan, bool probe_passed) {
    std::string last_shortfall;
    while (const auto command = trials_.command_for(plan)) {
      if (!built_commands_.insert(*command).second) {
        ++plan.back().route;
        continue;
      }
      progress_.step(format("Round {}: proving {}", plan.size(), plan.back().candidate.title));
      auto alternatives = start_alternatives(plan);
      const auto outcome = trials_.prove(plan, foreground());
      if (outcome.kind == Kind::passed) return accept(plan, outcome.proof, alternatives);
      for (const auto& each : alternatives) each.build->cancel();
      if (outcome.kind == Kind::unknown) {
        result_.was_hindered = result_.was_hindered || outcome.was_hindered;
        const auto why = outcome.detail.empty() ? "the build was stopped" : outcome.detail;
        note(plan.back().failure, plan.back().candidate, Verdict::untested,
             probe_passed ? "the failing compile passes, but " + why : why, *command);
        return false;
      }
      last_shortfall = shortfall(outcome);
      if (const auto step = ineffective_step(plan, outcome)) {
        ++plan[*step].route;
      } else if (outcome.kind == Kind::rejected) {
        break;
      } else if (solve(outcome.failure, plan)) {
        return true;
      } else if (may_come_from_the_route(*outcome.failure) && !hopeless_) {
        ++plan.back().route;
      } else {
        return lead_nowhere(plan.back(), *outcome.failure);
      }
    }
    return give_up(plan.back(), last_shortfall);
  }

  bool accept(Plan plan, Proof proof, std::vector<Alternative>& alternatives) {
    record_path(plan, nullptr);
    drop_needless_steps(plan, proof);
    result_.plan = plan;
    result_.proof = proof;
    finish_alternatives(alternatives, proof.took);
    return true;
  }

  void drop_needless_steps(Plan& plan, Proof& proof) {
    for (std::size_t i = plan.size() - 1; i-- > 0 && !must_stop();) {
      std::vector<Change> later;
      for (std::size_t j = i + 1; j < plan.size(); ++j) append(later, plan[j].candidate.changes);
      // Nothing but another toolkit or compiler stands in for one.
      const auto kind = plan[i].candidate.changes.front().index();
      const bool is_compiler =
          kind == Change(UseToolkit{}).index() || kind == Change(UseHostCompiler{}).index();
      const auto supersedes = [&](const Change& change) {
        return is_compiler ? change.index() == kind || std::holds_alternative<UseToolkit>(change)
                           : reaches_far(change);
      };
      if (std::ranges::none_of(later, supersedes)) continue;

      progress_.step("Checking whether this is still needed: " + plan[i].candidate.title);
      const auto probe = trials_.probe(*plan[i].failure, later, foreground());
      auto shorter = plan;
      shorter.erase(shorter.begin() + static_cast<long>(i));
      if ((probe.kind == Kind::failed && probe.failure->still_has(plan[i].failure->first())) ||
          !trials_.command_for(shorter))
        continue;
      if (const auto outcome = trials_.prove(shorter, foreground()); outcome.kind == Kind::passed) {
        plan = std::move(shorter);
        proof = outcome.proof;
      }
    }
  }

  /// For each step, the cheapest untried candidate of every other kind, in that step's place.
  std::vector<Alternative> start_alternatives(const Plan& plan) {
    std::vector<Alternative> alternatives;
    for (std::size_t i = 0; i < plan.size(); ++i) {
      std::vector<std::size_t> kinds{plan[i].candidate.changes.front().index()};
      for (const auto& [candidate, probe, settled] : branches_[plan[i].failure]) {
        if (settled || candidate.changes.empty() || !candidate.ruled_out.empty() ||
            candidate.cost >= cost::guess || alternatives.size() == most_alternatives)
          continue;
        const auto& change = candidate.changes.front();
        if (has(kinds, change.index()) && !std::holds_alternative<SetSwitch>(change) && !candidate.would_show)
          continue;
        kinds.push_back(change.index());
        const auto is_offered = [&title = candidate.title](const Alternative& each) {
          return each.attempt.candidate.title == title;
        };
        if (std::ranges::any_of(alternatives, is_offered)) continue;
        auto other = plan;
        other[i] = {candidate, plan[i].failure};
        if (const auto command = trials_.command_for(other)) {
          alternatives.push_back({{.failure = plan[i].failure, .candidate = candidate, .command = *command},
                                  probe,
                                  alternative_task(other, i, probe)});
        }
      }
    }
    const bool short_of_memory = std::ranges::any_of(plan, [](const Step& step) {
      return step.failure->first().finding.cause == Cause::build_out_of_memory;
    });
    for (const auto& each : alternatives) {
      if (settings_.builds_may_overlap && !short_of_memory) pool_.offer(each.build);
    }
    return alternatives;
  }

  TaskPtr alternative_task(const Plan& plan, std::size_t step, const TaskPtr& probe_task) {
    return std::make_shared<Task>([=, this](const TrialControl& control) {
      const auto& probe = probe_task->outcome(control);
      if (refutes(probe, *plan[step].failure, plan[step].candidate)) return probe;
      return settings_.builds_may_overlap || settings_.thorough ? trials_.prove(plan, control)
                                                                : TrialOutcome();
    });
  }

  void finish_alternatives(std::vector<Alternative>& alternatives, Seconds proof_took) {
    const auto share = (settings_.first_build + proof_took) * time_for_alternatives - settings_.first_build;
    const auto deadline = settings_.thorough
                              ? settings_.budget
                              : std::min(share, clock_.elapsed() + longest_wait_for_alternatives);
    const TrialControl control{.cancelled = [&] { return must_stop() || clock_.elapsed() > deadline; }};
    progress_.step("Trying the alternatives");
    for (const auto& each : alternatives) each.build->start(control);
    for (auto& [attempt, probe, task] : alternatives) {
      const auto& outcome = task->outcome(control);
      attempt.detail = shortfall(outcome);
      if (outcome.kind == Kind::passed) attempt.proof = outcome.proof;
      const auto& port = attempt.candidate.port;
      if (outcome.kind != Kind::unknown)
        attempt.status = outcome.kind == Kind::passed ? Verdict::verified : Verdict::refuted;
      if (outcome.kind == Kind::passed && port && !port->checks.empty())
        attempt.status = Verdict::needs_review;
      if (outcome.kind == Kind::unknown && probe->outcome(control).kind == Kind::passed)
        attempt.detail = "the failing compile passes";
      if (attempt.status == Verdict::refuted) attempt.command.clear();
      result_.attempts.push_back(attempt);
    }
    for (const auto& step : result_.plan) {
      for (const auto& [candidate, probe, settled] : branches_[step.failure]) {
        if (!settled && candidate.wanted && !step.candidate.port)
          note(step.failure, candidate, Verdict::untested, "not installed");
      }
    }
  }

  Trials& trials_;
  const SearchSettings& settings_;
  Progress& progress_;
  Stopwatch clock_;
  SearchResult result_;
  std::map<FailurePtr, std::vector<Branch>> branches_;
  std::map<std::string, int> dead_ends_;
  std::set<std::string> built_commands_;
  bool hopeless_ = false;
  // Last, so that its threads end before anything that they use.
  TaskPool pool_;
};

}  // namespace

SearchResult search_for_fix(const FailurePtr& failure, Trials& trials, const SearchSettings& settings,
                            Progress& progress) {
  return Search(trials, settings, progress).run(failure);
}

}  // namespace warpmend
