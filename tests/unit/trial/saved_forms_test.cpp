#include "trial/saved_forms.hpp"

#include <gtest/gtest.h>

#include "util/format.hpp"

namespace warpmend {
namespace {

Result<TrialRecord> record_with(const std::string& runs, const std::string& compiles) {
  return read_record(
      R"({"version":1,"may_be_transient":false,"sandbox":"overlay","build_problem":"","test_problem":"","failed_runs":0,"seconds":1,)"
      R"("cases":[],"runs":)" +
      runs + R"(,"compiles":)" + compiles + "}");
}

template <typename Value>
std::string problem_of(const Result<Value>& result) {
  return result ? "" : result.error().message;
}

TEST(SavedRecord, RefusesCountsThatACastWouldChange) {
  EXPECT_EQ(record_with("2", "4294967298").value().compiles, 4294967298U);
  for (const auto* count : {"1e39", "-1", "2.5", "true", "null", "\"2\""})
    EXPECT_TRUE(contains(problem_of(record_with("2", count)), "not a whole number")) << count;
  EXPECT_TRUE(contains(problem_of(record_with("4294967298", "2")), "not a whole number"));
}

TEST(SavedRecord, RefusesDeepNesting) {
  EXPECT_TRUE(contains(problem_of(read_record(std::string(1'000'000, '['))), "nests deeper"));
}

TEST(SavedPlan, KeepsEveryByteAndNumber) {
  const TrialPlan plan{
      .commands = {.folder = "/a\xff%41", .build = std::string(70'000, '\x7f'), .time_limit = 0.1},
      .variables = {{"A\xff", std::string(300, '_')}},
      .patches = {{.file = "p", .strip = -300}},
      .runs = 10'000};
  const auto read = unpack_plan(pack(plan)).value();
  EXPECT_EQ(pack(read), pack(plan));
  EXPECT_EQ(read.commands.folder, plan.commands.folder);
  EXPECT_EQ(read.patches.at(0).strip, -300);
}

TEST(SavedPlan, RefusesWhatWouldExhaustTheStack) {
  EXPECT_TRUE(contains(problem_of(unpack_plan(std::string(1'000'000, '['))), "damaged"));
}

TEST(SavedPlan, RefusesEveryTruncation) {
  const auto whole = pack(TrialPlan{.commit = "abc"});
  for (std::size_t size = 0; size < whole.size(); ++size) EXPECT_FALSE(unpack_plan(whole.substr(0, size)));
}

}  // namespace
}  // namespace warpmend
