#pragma once

#include <cstdint>

namespace warpmend {

/// How often a test ran, and how often it failed.
struct RunCount {
  std::int64_t runs = 0;
  std::int64_t failures = 0;

  RunCount& operator+=(const RunCount& more) {
    runs += more.runs;
    failures += more.failures;
    return *this;
  }
};

/// The chance that a fault that was `seen` so often shows in none of `runs` further runs. It allows for how
/// little a few runs say about the rate, by averaging over its posterior from a uniform prior.
double chance_of_hiding(RunCount seen, std::int64_t runs);

/// Fisher's exact test, one-sided: the chance that `worse` gets this many of the failures if both fail alike.
double chance_of_coincidence(RunCount worse, RunCount better);

}  // namespace warpmend
