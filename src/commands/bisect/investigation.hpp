#pragma once

#include "commands/bisect/narrowing.hpp"
#include "commands/bisect/test_bench.hpp"
#include "commands/bisect/toolchain_path.hpp"
#include "trial/repository.hpp"

namespace warpmend {

/// One pass from two ends that differ to the least difference that matters. Each step moves them closer.
class Investigation {
 public:
  /// The arguments must outlive it. `report` gets the culprit, the workaround and notes.
  Investigation(TestBench& bench, RetryPolicy& retries, ToolchainSupply& supply, BisectSide good,
                const BisectSide& bad, Bisection& report)
      : bench_(&bench),
        retries_(&retries),
        supply_(&supply),
        report_(&report),
        good_(std::move(good)),
        bad_(bad),
        users_bad_(bad) {}

  Result<> narrow_commits(const Repository& repository);
  /// To toolchain, flags, files and stage, and then to a workaround.
  void narrow_compiles();

  const BisectSide& good() const { return good_; }
  const BisectSide& bad() const { return bad_; }
  /// The culprits, by their paths in the copy.
  const Paths& files() const { return files_; }

 private:
  bool fails(const BisectSide& side) { return retries_->ask(bench_->probe(side)) == Reply::fails; }
  bool works(const Probe& probe);
  void drop_needless_difference();
  void narrow_toolchains();
  void narrow_flags();
  void narrow_files();
  void find_stage(const BisectSide& last_good);
  void find_workaround();
  void confirm_ends();

  TestBench* bench_;
  RetryPolicy* retries_;
  ToolchainSupply* supply_;
  Bisection* report_;
  BisectSide good_;
  BisectSide bad_;
  BisectSide users_bad_;
  Paths files_;
  /// What it takes to turn `bad_` into `good_`.
  BisectWorkaround undoing_;
};

}  // namespace warpmend
