#include <gtest/gtest.h>

#include "capture/captured_build.hpp"
#include "capture/replay.hpp"
#include "compiler/device_targets.hpp"
#include "os/own_process.hpp"
#include "support/temp_tree.hpp"
#include "toolchain/toolkit.hpp"

namespace warpmend {
namespace {

class Capture : public testing::Test {
 protected:
  CapturedBuild capture(const std::string& line, bool keep_going = false) {
    tree.add("good.c", "int good;\n");
    tree.add("bad.c", "int bad = oops;\n");
    auto environment = own_environment();
    environment.set("CCACHE_DIR", tree / "ccache");
    environment.unset("MAKEFLAGS");
    return run_captured({.arguments = {"sh", "-c", line}, .environment = environment, .folder = tree.path()},
                        {.keep_going = keep_going})
        .value();
  }

  TempTree tree;
};

TEST_F(Capture, RecordsArgumentsFolderEnvironmentAndResult) {
  const auto build = capture("gcc -c good.c && MARK=1 /usr/bin/gcc -c '-DA=b c' bad.c");
  ASSERT_EQ(build.calls.size(), 2U);
  EXPECT_EQ(build.calls[0].status, 0);
  const auto& call = build.calls[1];
  EXPECT_EQ(call.line.words(), (Strings{"-c", "-DA=b c", "bad.c"}));
  EXPECT_EQ(call.folder, tree.path());
  EXPECT_EQ(call.environment->get("MARK"), "1");
  EXPECT_FALSE(call.environment->has("LD_PRELOAD"));
  EXPECT_EQ(call.status, 1);
  EXPECT_TRUE(contains(call.messages, "oops"));
  EXPECT_EQ(build.finished.output, call.messages);
}

TEST_F(Capture, KeepsAResponseFileThatIsThenDeleted) {
  tree.add("flags", "-c \"-DX=a b\"\n");
  EXPECT_EQ(capture("gcc @flags good.c; rm flags").calls.at(0).line.words(),
            (Strings{"-c", "-DX=a b", "good.c"}));
}

TEST_F(Capture, FollowsAClearedEnvironment) {
  EXPECT_EQ(capture("env -i PATH=/usr/bin:/bin gcc -c good.c").calls.size(), 1U);
}

TEST_F(Capture, SeesThroughCcacheEvenOnAHit) {
  if (!find_program("ccache", own_environment())) GTEST_SKIP() << "needs ccache";
  const auto build = capture(
      "ccache gcc -c good.c && mkdir mask && ln -s $(command -v ccache) mask/gcc && PATH=$PWD/mask:$PATH gcc "
      "-c good.c");
  ASSERT_EQ(build.calls.size(), 2U);
  for (const auto& call : build.calls) {
    EXPECT_TRUE(call.through_cache);
    EXPECT_TRUE(contains(real_path(call.program).filename().native(), "gcc"));
  }
}

TEST_F(Capture, MakeAndNinjaCanBeMadeToKeepGoing) {
  tree.add("Makefile", "all: bad.o good.o\n");
  tree.add("build.ninja", "rule cc\n  command = gcc -c $in\nbuild a: cc bad.c\nbuild b: cc ./bad.c\n");
  EXPECT_EQ(capture("make").calls.size(), 1U);
  EXPECT_EQ(capture("make", true).calls.size(), 2U);
  EXPECT_EQ(capture("ninja -j1").calls.size(), 1U);
  EXPECT_EQ(capture("ninja -j1", true).calls.size(), 2U);
}

CompileCall nvcc_call(std::string_view arguments, std::string messages = "") {
  return {.program = "nvcc",
          .line = {split(arguments), CompilerKind::nvcc},
          .environment = std::make_shared<Environment>(),
          .messages = std::move(messages)};
}

std::string targets_of(std::string_view arguments) {
  const Toolkit toolkit{.archs = {{50}, {52}, {80}, {86}}, .default_arch = {52}};
  return code_in_words(nvcc_driver().targets(nvcc_call(arguments).line, toolkit.target_defaults({})).code);
}

TEST(DeviceTargets, FollowNvccsRules) {
  EXPECT_EQ(targets_of("a.cu"), "sm_52 and compute_52");
  EXPECT_EQ(targets_of("-arch=sm_60 --gpu-architecture sm_80"), "sm_80 and compute_80");
  EXPECT_EQ(targets_of("-arch=compute_80 -code=sm_86"), "sm_86");
  EXPECT_EQ(targets_of("--generate-code=arch=compute_70,code=[compute_70,sm_72] -arch=compute_80"),
            "compute_70, sm_72 and compute_80");
  EXPECT_EQ(targets_of("-arch=all-major"), "sm_50, sm_80 and compute_80");
  EXPECT_EQ(targets_of("-arch=native"), "sm_52 and compute_52");
  EXPECT_EQ(targets_of("-arch=sm_90a"), "compute_90, sm_90a and compute_90a");
}

std::string replayed(std::string_view arguments, Stage stage) {
  return join(replay_command(nvcc_call(arguments), stage, "a.cu", "/s").arguments, " ");
}

TEST(Replay, StopsAtTheStageAndWritesOnlyToScratch) {
  EXPECT_EQ(replayed("-MD -MF a.d -dc a.cu -o a.o", Stage::device_front_end),
            "nvcc a.cu -rdc=true -ptx -o /s/output");
  EXPECT_EQ(replayed("-arch=all a.cu b.cu c.o --keep", Stage::device_front_end),
            "nvcc -arch=all a.cu -fatbin -o /s/output");
  EXPECT_EQ(replayed("-t=0 a.cu", Stage::options), "nvcc a.cu --dryrun -o /s/output");
  EXPECT_EQ(replayed("a.cu b.o -o app", Stage::link), "nvcc a.cu b.o -o /s/output");
}

TEST(Replay, KeepsAValueThatStandsApartFromItsOption) {
  EXPECT_EQ(replayed("--fmad false -ldir lib a.cu b.cu", Stage::object),
            "nvcc --fmad false -ldir lib a.cu -c -o /s/output");
}

TEST(Replay, TellsTheStageFromTheFirstError) {
  EXPECT_EQ(failing_stage(nvcc_call("a.cu", "nvcc fatal   : Unknown option")), Stage::options);
  EXPECT_EQ(failing_stage(nvcc_call("a.cu", "a.cu(3): error: no")), Stage::front_ends);
  EXPECT_EQ(failing_stage(nvcc_call("a.cu", "ptxas /tmp/a.ptx, line 3; error   : no")),
            Stage::device_assembler);
  EXPECT_EQ(failing_stage(nvcc_call("a.cu", "a.cu:3:1: error: no")), Stage::object);
  EXPECT_EQ(failing_stage(nvcc_call("a.cu", "/usr/bin/ld: cannot find -lx\ncollect2: error: ld returned 1")),
            Stage::link);
}

}  // namespace
}  // namespace warpmend
