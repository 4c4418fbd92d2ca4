#include "os/process.hpp"

#include <gtest/gtest.h>

#include "os/own_process.hpp"
#include "support/temp_tree.hpp"

namespace warpmend {
namespace {

Command script(const std::string& text) {
  return {.arguments = {"sh", "-c", text}, .environment = own_environment()};
}

bool is_running(const std::string& pid) { return path_exists("/proc/" + std::string(trim(pid))); }

TEST(Process, ReportsOutputAndStatus) {
  const auto finished = run(script("echo out; echo err >&2; exit 3")).value();
  EXPECT_EQ(finished.output, "out\nerr\n");
  EXPECT_EQ(finished.describe(), "exited with status 3");
  EXPECT_EQ(run(script("kill -9 $$"))->describe(), "was killed by signal 9");
}

TEST(Process, NamesWhyItCannotStart) {
  const TempTree tree;
  EXPECT_EQ(run({.arguments = {"no-such-tool"}}).error().message,
            "cannot run no-such-tool: command not found");
  EXPECT_TRUE(run({.arguments = {tree.add("plain", "")}}).error().message.ends_with("it is not executable"));
}

TEST(Process, TimeLimitEndsEvenAChildThatIgnoresSignalsAndLeftItsSession) {
  auto command = script("trap '' TERM; setsid sleep 100 & echo $!; wait");
  command.time_limit = Seconds(0.5);
  const auto finished = run(command).value();
  EXPECT_EQ(finished.ending, Ending::timed_out);
  EXPECT_FALSE(is_running(finished.output));
}

TEST(Process, DaemonsEndWithTheProgram) {
  const auto finished = run(script("setsid sleep 100 & echo $!")).value();
  EXPECT_TRUE(finished.succeeded());
  EXPECT_FALSE(is_running(finished.output));
}

TEST(Process, SilenceHasItsOwnLimit) {
  auto command = script("sleep 100");
  command.silence_limit = Seconds(0.1);
  EXPECT_EQ(run(command)->ending, Ending::silent);
}

TEST(Process, KeepsBothEndsOfLongOutput) {
  auto command = script("seq 100000");
  command.output_limit = 28;
  EXPECT_EQ(run(command)->output, "1\n2\n3\n4\n5\n6\n7\n\n[output left out]\n\n99999\n100000\n");
}

}  // namespace
}  // namespace warpmend
