#include "trial/chance.hpp"

#include <algorithm>
#include <cmath>

namespace warpmend {
namespace {

double log_factorial(std::int64_t n) { return std::lgamma(static_cast<double>(n + 1)); }
double log_choose(std::int64_t n, std::int64_t k) {
  return log_factorial(n) - log_factorial(k) - log_factorial(n - k);
}

}  // namespace

double chance_of_hiding(RunCount seen, std::int64_t runs) {
  const auto passes = seen.runs - seen.failures;
  return std::exp(log_choose(passes + runs, runs) - log_choose(seen.runs + 1 + runs, runs));
}

double chance_of_coincidence(RunCount worse, RunCount better) {
  const auto failures = worse.failures + better.failures;
  double chance = 0;
  for (auto share = worse.failures; share <= std::min(failures, worse.runs); ++share) {
    chance += std::exp(log_choose(worse.runs, share) + log_choose(better.runs, failures - share) -
                       log_choose(worse.runs + better.runs, failures));
  }
  return chance;
}

}  // namespace warpmend
