#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <bit>
#include <random>

#include "commands/bisect/flag_changes.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

using Behaviour = std::function<Reply(const Subset&)>;

struct Simulation {
  RetryPolicy retries{1, 0.95};
  std::size_t runs = 0;

  /// As `bisect` goes about it: both ends, then the search, again if the fault proves intermittent.
  Culprits search(std::size_t count, const Behaviour& behaviour) {
    const auto probe_with = [&](const Subset& bad) {
      return Probe{join(mapped(bad, [](std::size_t number) { return format("{}", number); }), " "),
                   [this, &behaviour, bad] {
                     ++runs;
                     return behaviour(bad);
                   }};
    };
    Culprits found;
    for (int believed = 0; believed != retries.passes_needed();) {
      believed = retries.passes_needed();
      retries.forget_reliance();
      retries.ask(probe_with({}));
      if (retries.insist(probe_with(complement({}, count)), 20) == Reply::fails)
        found = find_culprits(count, probe_with, retries);
    }
    return found;
  }
};

Behaviour failing_with(const std::vector<Subset>& groups) {
  return [groups](const Subset& bad) {
    const bool fails =
        std::ranges::any_of(groups, [&](const Subset& group) { return std::ranges::includes(bad, group); });
    return fails ? Reply::fails : Reply::passes;
  };
}

TEST(Narrowing, OneCulpritCostsLogarithmicRuns) {
  for (std::size_t count = 1; count <= 70; ++count) {
    for (std::size_t culprit = 0; culprit < count; ++culprit) {
      Simulation simulation;
      ASSERT_EQ(simulation.search(count, failing_with({{culprit}})).all(), Subset{culprit});
      ASSERT_LE(simulation.runs, std::bit_width(count - 1) + 4);
    }
  }
}

TEST(Narrowing, FindsEveryGroup) {
  EXPECT_TRUE(rc::check([] {
    // The number of each file's group; past the last group, it is innocent.
    const auto roles =
        *rc::gen::container<Subset>(16, rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, 12)));
    std::vector<Subset> groups(4);
    for (std::size_t file = 0; file < roles.size(); ++file) {
      if (roles[file] < groups.size()) groups[roles[file]].push_back(file);
    }
    std::erase(groups, Subset());
    RC_PRE(!groups.empty());
    const auto found = Simulation().search(roles.size(), failing_with(groups));
    RC_ASSERT(std::ranges::is_permutation(found.groups, groups));
    RC_ASSERT(found.to_undo.size() == groups.size());
  }));
}

TEST(Narrowing, BlamesRightlyWhenTheFaultShowsInThirtyPercent) {
  int right = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const std::size_t culprit = random() % 30;
    Simulation simulation;
    const auto found = simulation.search(30, [&](const Subset& bad) {
      return has(bad, culprit) && random() % 10 < 3 ? Reply::fails : Reply::passes;
    });
    right += found.all() == Subset{culprit} ? 1 : 0;
    EXPECT_TRUE(!simulation.retries.intermittent() || simulation.retries.confidence() >= 0.95);
  }
  EXPECT_GE(right, 190);
}

TEST(Narrowing, SaysWhenMixturesCannotBeTested) {
  const auto found = Simulation().search(100, [](const Subset& bad) {
    if (bad.empty()) return Reply::passes;
    return bad.size() == 100 ? Reply::fails : Reply::untestable;
  });
  EXPECT_EQ(found.end, CulpritsEnd::untestable);
  EXPECT_TRUE(found.groups.empty());
}

TEST(FlagChanges, PairsOptionsThatSetTheSameThing) {
  const FlagChanges changes(split("-g -O0 -Xptxas -O0 -fno-fast-math -DN=1 -fwrapv"),
                            split("-O3 -g -Xptxas=-O3 -ffast-math -DN=2 -DM"));
  ASSERT_EQ(changes.size(), 6U);
  EXPECT_EQ(join(changes.flags_with({1}), " "), "-O0 -g -Xptxas=-O3 -fno-fast-math -DN=1 -fwrapv");
  EXPECT_EQ(join(changes.flags_with({2, 4, 5}), " "), "-O0 -g -Xptxas -O0 -ffast-math -DN=1 -DM");
}

}  // namespace
}  // namespace warpmend
