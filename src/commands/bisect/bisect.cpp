#include "commands/bisect/bisect.hpp"

#include "commands/bisect/bundle.hpp"
#include "commands/bisect/wording.hpp"
#include "toolchain/data_folders.hpp"
#include "trial/judgement.hpp"
#include "util/format.hpp"

namespace warpmend {
namespace {

// A fault that shows in 30% of runs hides from this many about once in a thousand times.
constexpr int passes_to_clear_the_bad_end = 20;

Result<BisectSide> side_for(const BisectEnd& end, ToolchainSupply& supply) {
  BisectSide side{.flags = end.flags, .commit = end.commit};
  if (!end.toolchain) return side;
  return supply.get(*end.toolchain).map([&](const auto& toolchain) {
    side.toolchain = toolchain;
    return side;
  });
}

class BisectRun {
 public:
  BisectRun(const BisectRequest& request, const Environment& environment, TestBench& bench,
            ToolchainSupply& supply, BisectSide good, BisectSide bad)
      : request_(&request),
        environment_(&environment),
        bench_(&bench),
        supply_(&supply),
        retries_(request.least_runs, request.confidence),
        good_(std::move(good)),
        bad_(std::move(bad)) {}

  /// Once a fault proves intermittent, earlier passes are in doubt, so it starts over. No run is lost by
  /// that.
  Result<> search() {
    for (int believed = 0; believed != retries_.passes_needed();) {
      believed = retries_.passes_needed();
      report_ = {.good = good_.title(), .bad = bad_.title()};
      retries_.forget_reliance();
      investigation_.reset();
      auto narrowed = have_ends_held() ? narrow() : Result<>();
      if (bench_->error()) return fail(*bench_->error());
      if (!narrowed) return narrowed;
    }
    return {};
  }

  Bisection conclude(const Diagnoser& diagnoser, const Path& scratch) {
    report_.sandbox = bench_->sandbox_kind();
    report_.builds = bench_->builds();
    report_.test_runs = bench_->test_runs();
    report_.sources = bench_->sources().size();
    report_.intermittent = retries_.intermittent();
    if (report_.intermittent) report_.confidence = retries_.confidence();
    const auto& bad = investigation_ ? investigation_->bad() : bad_;
    const auto& failing = report_.outcome == BisectOutcome::good_end_fails ? good_ : bad;
    const auto failure = bench_->observation(bench_->probe(failing));
    report_.problem = failure.problem;
    Finding cause = failure.difference.value_or(Finding());
    if (!failure.difference && !failure.problem.empty())
      cause = root_cause(diagnoser, failure.log, "T" + failure.problem.substr(1), failing.toolchain.get());
    report_.findings = findings_of(report_, cause);
    if (request_->bundle.empty()) return report_;

    const auto packed =
        investigation_ && !investigation_->files().empty()
            ? write_bundle(*investigation_, report_, failure, *bench_, *request_, scratch, *environment_)
            : fail("no file was blamed");
    if (packed) report_.bundle = request_->bundle;
    if (!packed) {
      report_.findings.push_back({.severity = Severity::warning,
                                  .rule = "no-bundle",
                                  .summary = format("No bundle was written: {}.", packed.error().message)});
    }
    return report_;
  }

 private:
  bool have_ends_held() {
    const auto good = bench_->probe(good_);
    if (retries_.ask(good) != Reply::passes) {
      report_.outcome = BisectOutcome::good_end_fails;
      return false;
    }
    const auto bad = bench_->probe(bad_);
    const auto reply =
        retries_.insist(bad, request_->commands.test.empty() ? 1 : passes_to_clear_the_bad_end);
    report_.symptom = bench_->observation(bad).symptom;
    if (reply == Reply::passes) report_.outcome = BisectOutcome::bad_end_passes;
    bench_->look_for(report_.symptom);
    return reply == Reply::fails;
  }

  Result<> narrow() {
    auto& investigation = investigation_.emplace(*bench_, retries_, *supply_, good_, bad_, report_);
    Result<> narrowed;
    if (good_.commit == bad_.commit) {
      investigation.narrow_compiles();
    } else {
      narrowed = investigation.narrow_commits(Repository(request_->repository, *environment_));
    }
    const auto& culprit = report_.culprit;
    if (!(culprit.toolchain + culprit.commit).empty() || !culprit.flags.empty() ||
        !culprit.missing_flags.empty() || !culprit.files.empty())
      report_.outcome = BisectOutcome::found;
    return narrowed;
  }

  const BisectRequest* request_;
  const Environment* environment_;
  TestBench* bench_;
  ToolchainSupply* supply_;
  RetryPolicy retries_;
  BisectSide good_;
  BisectSide bad_;
  Bisection report_;
  std::optional<Investigation> investigation_;
};

}  // namespace

Result<Bisection> bisect(const BisectRequest& request, std::optional<SandboxKind> sandbox,
                         const Environment& environment, Progress& progress) {
  const auto data = data_folders(environment, request.commands.folder);
  const auto catalog = Catalog::load(data);
  if (!catalog) return fail(catalog.error());
  const auto diagnoser = Diagnoser::load(*catalog, data);
  if (!diagnoser) return fail(diagnoser.error());
  ToolchainSupply supply(request.may_install, *catalog, environment, progress);
  const auto good = side_for(request.good, supply);
  const auto bad = good ? side_for(request.bad, supply) : good;
  if (!bad) {
    const auto& message = bad.error().message;
    return Bisection{.findings = {{.cause = message.starts_with("cuda") ? Cause::toolkit_not_found
                                                                        : Cause::host_compiler_missing,
                                   .rule = "toolchain-absent",
                                   .summary = message + "."}}};
  }
  const auto scratch = Scratch::create(environment);
  if (!scratch) return fail(scratch.error());
  const auto project = survey_project(request.commands, environment, scratch->path());
  const auto choice = SandboxChoice::find({sandbox, project.inventory.roots}, environment, progress);
  if (!choice) return fail(choice.error());
  const WorkspaceFactory workspaces(project, *choice, request.commands.test);
  TestBench bench(workspaces, request, scratch->path(), progress);
  BisectRun bisection(request, environment, bench, supply, *good, *bad);
  return bisection.search().map([&] { return bisection.conclude(*diagnoser, scratch->path()); });
}

}  // namespace warpmend
