#include "commands/bisect/test_bench.hpp"

#include "trial/judgement.hpp"
#include "trial/saved_forms.hpp"
#include "util/digest.hpp"
#include "util/format.hpp"

namespace warpmend {
namespace {

// As for git bisect.
constexpr int cannot_be_tested = 125;
constexpr std::size_t longest_kept_log = mebibyte;

}  // namespace

CompilerChoice BisectSide::choice() const {
  auto chosen = toolchain ? CompilerChoice::of(*toolchain) : CompilerChoice();
  chosen.flags = flags;
  chosen.ptxas = ptxas;
  chosen.evidence = evidence;
  return chosen;
}

std::string BisectSide::title() const {
  const auto words =
      split(format("{} {} {}", commit.substr(0, 10), toolchain ? toolchain->name : "", join(flags, " ")));
  return words.empty() ? "the project's own flags" : join(words, " ");
}

TestBench::TestBench(const WorkspaceFactory& workspaces, const BisectRequest& request, Path scratch,
                     Progress& progress)
    : workspaces_(&workspaces),
      project_(&workspaces.project()),
      request_(&request),
      scratch_(std::move(scratch)),
      progress_(&progress) {
  if (const auto made = make_folders(scratch_ / "objects"); !made) error_ = made.error();
}

TrialPlan TestBench::plan_for(const Mixture& mixture) const {
  TrialPlan plan{.commands = request_->commands,
                 .overrides = {.usual = mixture.usual.choice()},
                 .commit = mixture.usual.commit,
                 .repository = request_->repository};
  // Headers change from commit to commit, so objects cannot be kept.
  if (plan.commit.empty()) plan.overrides.objects = scratch_ / "objects";
  if (!mixture.other_files.empty()) {
    plan.overrides.other = mixture.other.choice();
    plan.overrides.other_files = mixture.other_files;
  }
  auto wanted = project_->environment;
  if (mixture.usual.toolchain) select_toolchain(wanted, *mixture.usual.toolchain);
  plan.set_environment(project_->environment, wanted);
  return plan;
}

Probe TestBench::probe(const Mixture& mixture, std::string title) {
  auto plan = plan_for(mixture);
  auto key = digest_of({pack(plan)});
  return {key,
          [this, plan = std::move(plan), key, title = std::move(title)] { return run(plan, key, title); }};
}

void TestBench::build(const Mixture& mixture) {
  built_.clear();
  if (const auto step = trial_.emplace(*workspaces_, plan_for(mixture), place(), *progress_).build(); !step)
    error_ = step.error();
}

Result<Observation> TestBench::observe(const TrialPlan& plan, const std::string& key) {
  const bool is_first = observations_.empty();
  const auto note_sources = [&](const TrialStep& step) {
    for (const auto& source : step.sources) {
      if (is_first && !is_within(source, place() / "tmp")) sources_.insert(source);
    }
  };
  if (std::exchange(built_, "") != key) {
    const auto build = trial_.emplace(*workspaces_, plan, place(), *progress_).build();
    if (!build) return fail(build.error());
    if (!build->passed())
      return Observation{Symptom::build_failed, "the build " + build->problem, build->log};
    note_sources(*build);
  }
  built_ = key;
  const auto reference = scratch_ / "reference";
  const auto test = trial_->test(is_first ? reference : scratch_ / "outputs");
  if (!test) return fail(test.error());
  test_runs_ += plan.commands.test.empty() ? 0 : 1;
  note_sources(*test);
  if (!test->passed()) {
    return Observation{test->exit_status == cannot_be_tested ? Symptom::untestable : Symptom::test_failed,
                       "the test " + test->problem, test->log};
  }
  if (is_first || plan.commands.outputs.empty()) return Observation();
  auto verdict = judge_outputs(reference, scratch_ / "outputs", request_->compare);
  if (!verdict.finding) return Observation();
  return Observation{Symptom::output_changed, "the outputs differ", test->log, std::move(verdict.finding)};
}

Reply TestBench::run(const TrialPlan& plan, const std::string& key, const std::string& title) {
  if (error_) return Reply::untestable;
  const auto done = observations_.size();
  progress_->step(
      format("Trying {} ({} so far{})", title, counted(done, "build"),
             time_left_in_words(running_.elapsed().count(), done, expected_ > done ? expected_ - done : 0)));
  auto seen = observe(plan, key);
  if (!seen && trial_->is_worth_repeating()) {
    built_.clear();
    seen = observe(plan, key);
  }
  if (!seen) {
    error_ = seen.error();
    return Reply::untestable;
  }
  const auto symptom = seen->symptom;
  if (done > 1) seen->log = shortened(seen->log, longest_kept_log);
  if (auto& known = observations_[key]; known.symptom == Symptom::none) known = std::move(*seen);
  if (symptom == Symptom::none) return Reply::passes;
  if (sought_ == Symptom::build_failed) return symptom == sought_ ? Reply::fails : Reply::passes;
  const bool is_beside_the_point = symptom == Symptom::build_failed && sought_ != Symptom::none;
  return symptom == Symptom::untestable || is_beside_the_point ? Reply::untestable : Reply::fails;
}

std::string TestBench::name_of(const Path& source) const {
  return source.lexically_proximate(project_->folder);
}

std::string TestBench::text_of(const Path& source) const {
  return read_start(trial_->sandbox().locate(source), 256 * mebibyte);
}

}  // namespace warpmend
