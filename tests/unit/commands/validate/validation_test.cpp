#include <gtest/gtest.h>

#include "catalog/known_faults.hpp"
#include "commands/validate/build_failure.hpp"
#include "commands/validate/result_contents.hpp"
#include "commands/validate/suite.hpp"
#include "commands/validate/test_compiler.hpp"
#include "commands/validate/test_runner.hpp"
#include "support/temp_tree.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

TEST(Suite, NamesOnlyKnownBugs) {
  const auto ids = mapped(KnownFaults::load({}).value().bugs, &CompilerBug::id);
  const auto suite = Suite::load({}, {}).value();
  for (const auto& test : suite.tests)
    EXPECT_TRUE(test.manifest.bug.empty() || has(ids, test.manifest.bug)) << test.manifest.name;
}

std::string line_of(const ChosenToolchain& toolchain, const TestManifest& test, BuildVariant variant) {
  const auto recipe = recipe_for(toolchain, test, variant, {{80}});
  return recipe ? join(recipe->arguments, " ") : "none";
}

TEST(TestCompiler, SpeaksToNvhpc) {
  const ChosenToolchain nvhpc{
      "", Toolkit{.version = {11, 4, 2}}, {HostFamily::nvhpc, {21, 9}, "nvc++"}, true};
  EXPECT_EQ(line_of(nvhpc, {.model = ProgrammingModel::openacc}, BuildVariant::optimised),
            "nvc++ -O2 -acc=gpu -gpu=cc80,cuda11.4 -std=c++17 -I../../include");
  EXPECT_EQ(line_of(nvhpc, {.model = ProgrammingModel::openmp, .flags = {"-std=c++20"}}, BuildVariant::debug),
            "nvc++ -O0 -mp=gpu -gpu=cc80,cuda11.4 -I../../include -std=c++20");
  EXPECT_EQ(line_of(nvhpc, {.model = ProgrammingModel::openmp}, BuildVariant::ptxas_off), "none");
  EXPECT_FALSE(compiles(nvhpc, ProgrammingModel::cuda));
}

TEST(BuildFailure, TellsCrashesFromErrorsAndFromWantOfMemory) {
  const auto catalog = Catalog::load({}).value();
  const auto diagnoser = Diagnoser::load(catalog, {}).value();
  const auto status_of = [&](int status, std::string output) {
    return judge_failed_build({.status = status, .output = std::move(output)}, diagnoser, {}).status;
  };
  EXPECT_EQ(status_of(139, "Segmentation fault\n"), TestStatus::crash);
  EXPECT_EQ(status_of(255, "ptxas fatal   : (C7907) Internal compiler error.\n"), TestStatus::crash);
  EXPECT_EQ(status_of(2, "main.cu(3): error: identifier \"x\" is undefined\n"), TestStatus::fail);
  EXPECT_EQ(status_of(9, "nvcc error   : 'cicc' died due to signal 9 (Kill signal)\n"), TestStatus::skipped);
  EXPECT_EQ(status_of(127, "sh: 1: ptxas: not found\n"), TestStatus::skipped);
  EXPECT_EQ(judge_failed_build({.ending = Ending::timed_out}, diagnoser, {}).status, TestStatus::crash);
  EXPECT_EQ(stage_in_log("nvcc error   : 'cicc' died due to signal 11\n"), "cicc");
}

/// Scripts stand in for the programs, and a described GPU for the driver.
class Running : public testing::Test {
 protected:
  TestResult run_with(const std::array<int, 3>& exits, Arch gpu = {90}, Version cuda = {13, 0}) {
    BuiltTest test;
    for (const auto variant : {BuildVariant::optimised, BuildVariant::debug, BuildVariant::ptxas_off}) {
      tree_.add_script("bin/" + std::string(id_of(variant)),
                       "exit " + std::to_string(exits.at(test.trials.size())));
      test.trials.push_back({.variant = variant, .program = std::string(id_of(variant))});
    }
    const Driver driver{.cuda = std::move(cuda), .gpus = {{"GPU", gpu}}};
    const BuiltSuite suite{tree_.path(), {.compiler = "nvcc", .targets = {{90}}}, 13};
    Progress quiet;
    return run_test(suite, test, {Environment(), &driver, 2, Seconds(30), tree_.path(), quiet}, {});
  }

 private:
  TempTree tree_;
};

TEST_F(Running, RetriesOnlyAFailureAndNamesTheStage) {
  EXPECT_EQ(run_with({0, 0, 1}).trials.size(), 2);
  EXPECT_EQ(run_with({1, 0, 0}).stage, "ptxas");
  EXPECT_EQ(run_with({1, 0, 1}).stage, "the optimiser before ptxas");
  EXPECT_EQ(run_with({0, 1, 0}).stage, "the debug build");
  EXPECT_EQ(run_with({1, 1, 1}).stage, "every build");
}

TEST_F(Running, SkipsWhatThisGpuOrDriverCannotRun) {
  EXPECT_TRUE(contains(run_with({1, 1, 1}, {86}).outcome.reason, "build with --gpu sm_86"));
  EXPECT_EQ(run_with({1, 1, 1}, {90}, {12, 4}).outcome.skip, SkipKind::blocked);
}

TEST(CrossCheck, HoldsTheOddOneAgainstTheMajority) {
  Validation validation;
  for (const auto& [toolchain, value] : {std::pair{"odd", "2"}, {"b", "1"}, {"c", "1.01"}}) {
    validation.results.push_back(
        {.toolchain = toolchain, .test = "t", .contents = {{{"x", {.relative = 0.1}}, value}}});
  }
  const auto checks = cross_check(validation, TempTree().path());
  EXPECT_EQ(mapped(checks, &CrossCheck::toolchain), (Strings{"odd", "c"}));
  EXPECT_EQ(mapped(checks, &CrossCheck::agreement),
            (std::vector{Agreement::different, Agreement::within_tolerance}));
}

}  // namespace

}  // namespace warpmend
