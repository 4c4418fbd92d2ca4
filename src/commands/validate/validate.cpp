#include "commands/validate/validate.hpp"

#include <algorithm>
#include <deque>

#include "commands/validate/suite_builder.hpp"
#include "commands/validate/test_runner.hpp"
#include "os/interrupt.hpp"
#include "os/lock.hpp"
#include "os/parallel.hpp"
#include "os/scratch.hpp"
#include "sandbox/sandbox_choice.hpp"
#include "util/digest.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

/// Each program holds a context of some hundred megabytes on the one GPU.
constexpr unsigned most_programs_at_once = 8;

struct TestPlace {
  std::size_t suite;
  std::size_t test;
};

std::vector<TestPlace> places_in(const std::vector<BuiltSuite>& suites) {
  std::vector<TestPlace> places;
  for (std::size_t suite = 0; suite < suites.size(); ++suite) {
    for (std::size_t test = 0; test < suites[suite].tests.size(); ++test) places.push_back({suite, test});
  }
  return places;
}

/// The workloads come last and take longest, so work starts from the end.
void for_each_from_last(std::size_t count, unsigned jobs, const std::function<void(std::size_t)>& work) {
  parallel_for(count, jobs, [&](std::size_t i) {
    if (!interrupted()) work(count - 1 - i);
  });
}

/// A GPU that is set to serve one process, or that has little memory, turns the others away.
bool was_crowded_out(const TestResult& result) {
  static const Pattern refusal("busy or unavailable|out of memory");
  return std::ranges::any_of(result.trials,
                             [](const auto& trial) { return trial.runs > 0 && refusal.found_in(trial.log); });
}

using Builders = std::deque<std::optional<SuiteBuilder>>;

Validation run_suites(const std::vector<BuiltSuite>& suites, const Builders& builders,
                      const RunContext& context, unsigned jobs) {
  Validation validation{.toolchains = mapped(suites, &BuiltSuite::toolchain), .sandbox = context.sandbox};
  for (auto& toolchain : validation.toolchains) {
    if (!context.driver || context.driver->gpus.empty()) break;
    toolchain.gpu = context.driver->gpus.front().name;
    toolchain.driver = context.driver->version.value_or(Version()).text();
  }
  const auto places = places_in(suites);
  validation.results.resize(places.size());
  const auto run_one = [&](std::size_t i) {
    const auto place = places[i];
    const LateBuild late_build = [&](BuildVariant variant) {
      return builders[place.suite]->build(place.test, variant);
    };
    const auto& suite = suites[place.suite];
    validation.results[i] =
        run_test(suite, suite.tests[place.test], context, builders.empty() ? LateBuild() : late_build);
  };
  for_each_from_last(places.size(), std::min(jobs, most_programs_at_once), run_one);
  for (std::size_t i = 0; i < places.size() && jobs > 1; ++i) {
    if (was_crowded_out(validation.results[i])) run_one(i);
  }
  return validation;
}

void build_suites(std::vector<BuiltSuite>& suites, const Builders& builders, bool with_retry, unsigned jobs) {
  // The retry often equals the workaround or the optimised build, so it waits for those.
  std::vector<std::vector<BuildVariant>> rounds{
      {BuildVariant::workaround, BuildVariant::debug, BuildVariant::optimised}};
  if (with_retry) rounds.push_back({BuildVariant::ptxas_off});
  const auto places = places_in(suites);
  for (const auto& variants : rounds) {
    std::vector<std::optional<VariantTrial>> trials(places.size() * variants.size());
    for_each_from_last(trials.size(), jobs, [&](std::size_t i) {
      const auto [suite, test] = places[i / variants.size()];
      if (builders[suite]) trials[i] = builders[suite]->build(test, variants[i % variants.size()]);
    });
    for (auto i = trials.size(); i-- > 0;) {
      const auto [suite, test] = places[i / variants.size()];
      if (trials[i]) suites[suite].tests[test].trials.push_back(std::move(*trials[i]));
    }
  }
}

BuiltSuite unbuilt_suite(const std::string& name, const Suite& suite, const std::string& why) {
  return {.toolchain = {.name = name}, .tests = mapped(suite.tests, [&](const SuiteTest& test) {
                                         return BuiltTest{test.manifest,
                                                          TestOutcome::skipped(SkipKind::blocked, why)};
                                       })};
}

/// Replaces an earlier build of the same toolchain, and nothing else.
Result<Path> fresh_folder(const Path& parent, const std::string& toolchain) {
  auto folder =
      parent / (is_plain_name(toolchain) ? toolchain : "compiler-" + digest_of({toolchain}).substr(0, 8));
  if (path_exists(folder) && !BuiltSuite::parse(read_file(folder / "build.json").value_or(""), folder)) {
    return fail(format("{} is in the way, and warpmend did not build it: move it or choose another folder",
                       folder.string()));
  }
  remove_tree(folder);
  return folder;
}

Result<RunContext> with_sandbox(RunContext running, const std::vector<BuiltSuite>& suites,
                                std::optional<SandboxKind> wanted) {
  const auto is_ours = [](const BuiltSuite& suite) {
    return suite.folder.empty() || is_built_in_suite(suite.folder / "suite");
  };
  if (!running.driver || std::ranges::all_of(suites, is_ours)) return running;
  return SandboxChoice::find({wanted}, running.environment, running.progress).map([&](const auto& choice) {
    running.sandbox = choice->kind();
    return running;
  });
}

Result<Validation> build_and_run(const ValidateRequest& request, const Catalog& catalog,
                                 const RunContext& running) {
  const auto& environment = running.environment;
  const auto suite = Suite::load(request.suite_folders, request.only);
  if (!suite) return fail(suite.error());
  const auto diagnoser = Diagnoser::load(catalog, request.data_folders);
  if (!diagnoser) return fail(diagnoser.error());
  const auto installed = find_toolchains(environment, catalog);
  auto specs = request.toolchains;
  if (specs.empty()) {
    const bool has_toolkit = !installed.toolkits.empty();
    specs.push_back(
        {.cuda = (has_toolkit ? installed.toolkits.front().version : catalog.releases().back().version)
                     .release()});
  }
  auto gpus = request.gpus;
  if (gpus.empty()) {
    const auto here = running.driver ? running.driver->gpus : probe_driver(environment).gpus;
    if (!here.empty()) gpus = {here.front().arch};
  }

  const BuildCache cache(environment);
  const BuildContext context{*suite,      installed,       *diagnoser,      cache,
                             environment, running.scratch, running.progress};
  const bool is_kept = !request.build_only.empty();
  // A second build into the same folder would delete this one's programs.
  const auto place = is_kept ? request.build_only : running.scratch;
  const auto lock = make_folders(place).and_then(
      [&] { return wait_for_lock(place, "another build into this folder", running.progress); });
  if (!lock) return fail(lock.error());
  std::vector<BuiltSuite> suites;
  Builders builders;
  for (const auto& spec : specs) {
    auto& builder = builders.emplace_back();
    const auto chosen = choose_toolchain(spec, installed, catalog, environment);
    if (!chosen) {
      suites.push_back(unbuilt_suite(spec.text(), *suite, chosen.error().message));
      continue;
    }
    auto built = fresh_folder(place, chosen->name).and_then([&](const Path& folder) {
      return builder.emplace(*chosen, gpus, folder, context).prepare();
    });
    if (!built) return fail(built.error());
    suites.push_back(std::move(*built));
  }
  const auto confined = with_sandbox(running, suites, request.sandbox);
  if (!confined) return fail(confined.error());
  build_suites(suites, builders, is_kept, request.jobs);
  if (interrupted()) return fail("interrupted");
  for (const auto& built : suites) {
    if (!is_kept || built.folder.empty()) continue;
    if (const auto saved = built.save(); !saved) return fail(saved.error());
  }
  return run_suites(suites, builders, *confined, request.jobs);
}

Result<Validation> run_built(const ValidateRequest& request, const RunContext& running) {
  // The loader's search path has no way to write these.
  if (request.run_only.native().find_first_of(":;") != std::string::npos)
    return fail(format("programs cannot find their libraries in {}: rename it without : and ;",
                       request.run_only.string()));
  auto suites = BuiltSuite::load_all(request.run_only);
  if (!suites) return fail(suites.error());
  const auto name_of = [](const BuiltSuite& suite) { return suite.toolchain.name; };
  const auto built = mapped(*suites, name_of);
  const auto wanted = mapped(request.toolchains, &ToolchainSpec::text);
  for (const auto& name : wanted) {
    if (!has(built, name))
      return fail(format("{} holds {}, not {}", request.run_only.string(), list_in_words(built), name));
  }
  std::erase_if(*suites, [&](const auto& suite) { return !wanted.empty() && !has(wanted, name_of(suite)); });
  Strings tests;
  for (auto& suite : *suites) {
    for (const auto& test : suite.tests) add_unique(tests, test.manifest.name);
    std::erase_if(suite.tests, [&](const auto& test) {
      return !is_selected(request.only, test.manifest.group, test.manifest.name);
    });
  }
  return check_selection(request.only, tests)
      .and_then([&] { return with_sandbox(running, *suites, request.sandbox); })
      .map([&](const RunContext& confined) { return run_suites(*suites, {}, confined, request.jobs); });
}

}  // namespace

Result<Validation> validate(const ValidateRequest& request, const Catalog& catalog,
                            const Environment& environment, Progress& progress) {
  const auto scratch = Scratch::create(environment);
  if (!scratch) return fail(scratch.error());
  const auto driver = request.build_only.empty() ? std::optional(probe_driver(environment)) : std::nullopt;
  const RunContext running{
      environment, driver ? &*driver : nullptr, request.runs, request.time_limit, scratch->path(), progress};
  auto validation =
      request.run_only.empty() ? build_and_run(request, catalog, running) : run_built(request, running);
  // Every child was stopped, so whatever was found is an artefact.
  if (interrupted()) return fail("interrupted");
  return validation;
}

}  // namespace warpmend
