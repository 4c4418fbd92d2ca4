#include <gtest/gtest.h>

#include "diagnose/rules/rule_book.hpp"
#include "diagnose/rules/rule_examples.hpp"
#include "diagnose/rules/wording.hpp"
#include "support/temp_tree.hpp"
#include "toolchain/data_folders.hpp"
#include "unit/diagnose/engine.hpp"

namespace warpmend {
namespace {

Lookup lookup_in(Values values) {
  return [values = std::move(values)](std::string_view name) {
    const auto found = values.find(name);
    return found == values.end() ? "" : found->second;
  };
}

TEST(BuiltInRules, EveryExampleHolds) {
  for (const auto* rule : test_diagnoser().rules().all()) {
    EXPECT_FALSE(rule->matches.empty() && rule->ignores.empty()) << rule->id << " has no example";
    for (const auto& failure : failed_examples(*rule, test_diagnoser())) {
      ADD_FAILURE() << failure.summary << "\n" << failure.evidence.front().text;
    }
  }
}

TEST(BuiltInRules, AreExplainedAndSourced) {
  for (const auto* rule : test_diagnoser().rules().all()) {
    if (rule->role == Role::fact) continue;
    EXPECT_FALSE(rule->explanation.empty()) << rule->id;
    EXPECT_FALSE(rule->source.empty()) << rule->id;
  }
}

TEST(BuiltInRules, ReferOnlyToWhatExists) {
  // Added rules are checked for this, so the built-in ones are added once more.
  RuleBook book;
  const auto loaded = book.load({data_folder_at(current_folder() / "data")});
  EXPECT_TRUE(loaded) << loaded.error().message;
  EXPECT_EQ(book.triggers().size(), 2 * book.built_in_triggers());
}

TEST(Conditions, CompareVersionsWordsAndPatterns) {
  const auto lookup =
      lookup_in({{"cuda", "12.10"}, {"least", "12.2"}, {"gpu", "sm_90a"}, {"line", "code 7"}});
  Values captured;
  const auto holds = [&](std::string_view text) {
    return Condition::parse(text).value().holds(lookup, captured);
  };
  EXPECT_TRUE(holds("cuda > least"));
  EXPECT_TRUE(holds("gpu >= 90"));
  EXPECT_FALSE(holds("gpu < 90"));
  EXPECT_FALSE(holds("driver < 500"));
  EXPECT_TRUE(holds("!driver >= 500"));
  EXPECT_TRUE(holds("driver || gpu = sm_80 sm_90a"));
  EXPECT_TRUE(holds(R"(line ~ code (?P<code>\d))"));
  EXPECT_EQ(captured["code"], "7");
  EXPECT_TRUE(holds("line has 6 7"));
  EXPECT_FALSE(holds("line has cod"));
  for (const auto* bad : {"", "cuda <", "cuda is 3", "12 < cuda", "a || "})
    EXPECT_FALSE(Condition::parse(bad)) << bad;
}

TEST(Wordings, LeaveOutWhatIsUnknown) {
  const auto lookup = lookup_in({{"arch", "8.6"}, {"file", "a b; rm"}});
  EXPECT_EQ(fill_in("{arch:sm}[ on {cuda}][, {gpu}| here] [plain] ${HOME}", lookup),
            "sm_86 here [plain] ${HOME}");
  EXPECT_EQ(fill_in("CUDA {cuda}", lookup), std::nullopt);
  EXPECT_EQ(fill_in_command("cat {file}", lookup, false), "cat 'a b; rm'");
  EXPECT_EQ(fill_in_command("type {file}", lookup, true), std::nullopt);
  EXPECT_EQ(in_general("[CUDA {cuda}|It] lacks {arch:sm}[ and {gpu}]."), "It lacks ARCH.");
}

constexpr std::string_view site_rule = R"(version = 1
[[rule]]
id = "licence"
cause = "not-gpu-related"
patterns = ['^solver: no licence for (?P<feature>\w+)']
summary = "No licence for {feature}."
)";

TEST(AddedRules, AreFoundBehindPrefixes) {
  const TempTree site;
  site.add("rules/site.toml", site_rule);
  const auto diagnoser = Diagnoser::load(test_catalog(), {data_folder_at(site.path())}).value();
  const auto faults =
      diagnoser.diagnose("start\n[rank3]: solver: no licence for amg\nmake: *** [run] Error 1", {}).faults;
  ASSERT_EQ(faults.size(), 1);
  EXPECT_EQ(faults[0].finding.summary, "No licence for amg.");
  EXPECT_EQ(faults[0].finding.evidence.at(0).line, 2);
}

TEST(AddedRules, ReplaceARuleOfTheSameId) {
  const TempTree site;
  site.add("rules/site.toml", replace_all(site_rule, "\"licence\"", "\"launch-timeout\""));
  const auto diagnoser = Diagnoser::load(test_catalog(), {data_folder_at(site.path())}).value();
  EXPECT_EQ(errors_of(diagnoser.diagnose("the launch timed out and was terminated", {})), "");
}

TEST(AddedRules, MistakesNameTheFileAndLine) {
  const auto error_with = [](std::string_view from, std::string_view to) {
    const TempTree site;
    site.add("rules/site.toml", replace_all(site_rule, from, to));
    const auto loaded = Diagnoser::load(test_catalog(), {data_folder_at(site.path())});
    return loaded ? "" : loaded.error().message.substr((site / "rules/").string().size());
  };
  EXPECT_TRUE(
      error_with("not-gpu-related", "gremlins").starts_with("site.toml:4: `gremlins` is not a cause"));
  EXPECT_TRUE(error_with("\\w+)", "\\w+").starts_with("site.toml:5: bad regular expression"));
  EXPECT_TRUE(error_with("summary", "sumary").starts_with("site.toml:6: unknown key `sumary`"));
  EXPECT_TRUE(error_with("{feature}", "{feature:shout}").starts_with("site.toml:6: unknown filter"));
  EXPECT_TRUE(error_with("summary", "when = ['cuda is']\nsummary").starts_with("site.toml:6: `cuda is`"));
  EXPECT_TRUE(error_with("summary", "cases = [{ rule = 'absent' }]\nsummary")
                  .starts_with("site.toml:6: there is no"));
  EXPECT_TRUE(error_with("[[rule]]", "[[rule]").starts_with("site.toml:2: "));
}

}  // namespace
}  // namespace warpmend
