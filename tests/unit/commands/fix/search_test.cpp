#include "commands/fix/search/search.hpp"

#include <gtest/gtest.h>

#include <atomic>

#include "util/lists.hpp"

namespace warpmend {
namespace {

struct Cure {
  std::string name;
  int cost = 0;
  Strings mends;
  /// Routes before this one change the line and nothing else.
  std::size_t working_route = 0;
};

/// A project that shows its faults one at a time, in order. A cure is offered for the faults that it claims.
class ScriptedTrials final : public Trials {
 public:
  ScriptedTrials(Strings faults, std::vector<std::pair<std::string, Cure>> offers)
      : faults_(std::move(faults)), offers_(std::move(offers)) {}

  SearchResult search(SearchSettings settings = {}) {
    Progress quiet;
    return search_for_fix(outcome_after({}, 0).failure, *this, settings, quiet);
  }

  std::vector<FixCandidate> propose(const Failure& failure, const Plan& /*so_far*/) override {
    std::vector<FixCandidate> candidates;
    for (const auto& [fault, cure] : offers_) {
      if (has(failure.first().clues.names, fault))
        candidates.push_back({.title = cure.name, .changes = {SetSwitch{cure.name, ""}}, .cost = cure.cost});
    }
    return candidates;
  }

  TrialOutcome probe(const Failure& failure, const std::vector<Change>& changes,
                     const TrialControl& /*control*/) override {
    const auto mends_it = [&](const Change& change) {
      return has(cure_named(std::get<SetSwitch>(change).name).mends, failure.first().clues.names.front());
    };
    if (std::ranges::any_of(changes, mends_it)) return {.kind = TrialOutcome::Kind::passed};
    return {.kind = TrialOutcome::Kind::failed, .failure = std::make_shared<Failure>(failure)};
  }

  std::optional<std::string> command_for(Plan& plan) override {
    if (std::ranges::any_of(plan, [](const Step& step) { return step.route > 1; })) return std::nullopt;
    return join(
        mapped(plan, [](const Step& step) { return step.candidate.title + std::to_string(step.route); }),
        " ");
  }

  TrialOutcome prove(const Plan& plan, const TrialControl& /*control*/) override {
    ++builds;
    Strings mended;
    for (const auto& step : plan) {
      const auto& cure = cure_named(step.candidate.title);
      if (step.route == cure.working_route) append(mended, cure.mends);
    }
    return outcome_after(mended, 1);
  }

  Result<> install(const Wanted& /*wanted*/) override { return fail("no network"); }

  std::atomic<int> builds{0};

 private:
  const Cure& cure_named(const std::string& name) const {
    return std::ranges::find(offers_, name, [](const auto& offer) { return offer.second.name; })->second;
  }

  TrialOutcome outcome_after(const Strings& mended, double seconds) const {
    const auto left = std::ranges::find_if(faults_, [&](const auto& fault) { return !has(mended, fault); });
    if (left == faults_.end())
      return {.kind = TrialOutcome::Kind::passed, .proof = {.took = Seconds(seconds)}};
    return {.kind = TrialOutcome::Kind::failed,
            .failure = std::make_shared<Failure>(Failure{.faults = {{{}, {.names = {*left}}}}})};
  }

  Strings faults_;
  std::vector<std::pair<std::string, Cure>> offers_;
};

Strings titles_of(const Plan& plan) {
  return mapped(plan, [](const Step& step) { return step.candidate.title; });
}

TEST(Search, ARefutedCandidateCostsNoBuild) {
  ScriptedTrials trials({"a"}, {{"a", {"myth", 1, {}}}, {"a", {"cure", 2, {"a"}}}});
  const auto result = trials.search();
  EXPECT_EQ(titles_of(result.plan), Strings{"cure"});
  EXPECT_EQ(result.attempts.at(0).status, Verdict::refuted);
  EXPECT_EQ(trials.builds, 1);
}

TEST(Search, FollowsAChainAndDropsWhatALaterStepMakesNeedless) {
  ScriptedTrials trials({"a", "b", "c"},
                        {{"a", {"one", 1, {"a"}}}, {"b", {"two", 1, {"b"}}}, {"c", {"wide", 1, {"a", "c"}}}});
  const auto result = trials.search();
  EXPECT_EQ(titles_of(result.plan), (Strings{"two", "wide"}));
  EXPECT_EQ(result.path.size(), 3U);
}

TEST(Search, TakesTheNextRouteWhenTheFaultComesBack) {
  ScriptedTrials trials({"a"}, {{"a", {"cure", 1, {"a"}, 1}}});
  const auto result = trials.search();
  ASSERT_TRUE(result.proof);
  EXPECT_EQ(result.plan.at(0).route, 1U);
}

TEST(Search, BacksOutOfADeadEnd) {
  ScriptedTrials trials({"a", "b"}, {{"a", {"narrow", 1, {"a"}}}, {"a", {"wide", 2, {"a", "b"}}}});
  EXPECT_EQ(titles_of(trials.search().plan), Strings{"wide"});
}

TEST(Search, StopsWhenEveryWayLeadsToTheSameDeadEnd) {
  std::vector<std::pair<std::string, Cure>> offers;
  for (const auto* name : {"1", "2", "3", "4", "5", "6"}) offers.push_back({"a", {name, 1, {"a"}}});
  ScriptedTrials trials({"a", "typo"}, offers);
  const auto result = trials.search();
  EXPECT_FALSE(result.proof);
  EXPECT_EQ(result.path.back().first->first().clues.names, Strings{"typo"});
  EXPECT_EQ(trials.builds, 3);
}

TEST(Search, AnAlternativeIsVerifiedOnlyByABuildOfItsOwn) {
  const std::vector<std::pair<std::string, Cure>> offers{{"a", {"best", 1, {"a"}}},
                                                         {"a", {"other", 2, {"a"}}}};
  EXPECT_EQ(ScriptedTrials({"a"}, offers).search({.jobs = 4}).attempts.at(0).status, Verdict::untested);
  EXPECT_EQ(ScriptedTrials({"a"}, offers).search({.jobs = 4, .thorough = true}).attempts.at(0).status,
            Verdict::verified);
}

TEST(Search, TriesNothingPastItsBudget) {
  ScriptedTrials trials({"a"}, {{"a", {"cure", 1, {"a"}}}});
  EXPECT_TRUE(trials.search({.budget = Seconds(-1)}).out_of_time);
  EXPECT_EQ(trials.builds, 0);
}

}  // namespace
}  // namespace warpmend
