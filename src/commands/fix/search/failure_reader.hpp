#pragma once

#include <memory>
#include <vector>

#include "capture/captured_build.hpp"
#include "commands/fix/search/failure.hpp"
#include "commands/fix/search/machine_view.hpp"
#include "diagnose/diagnoser.hpp"
#include "project/adapter.hpp"

namespace warpmend {

/// Works out why a build or a replay failed, giving the rule engine all that capture knows.
class FailureReader {
 public:
  FailureReader(const Diagnoser& diagnoser, const MachineView& machine, const Project& project,
                const Adapter& adapter);

  FailurePtr failure_of(const CapturedBuild& build, std::shared_ptr<const Workspace> workspace) const;
  FailurePtr failure_of(const std::vector<CompileCall>& failed_calls,
                        std::shared_ptr<const Workspace> workspace) const;
  /// A failure that no tool reported. It concerns `subject`, or else files that hold `code`.
  FailurePtr failure_of(Fault fault, const std::optional<CompileCall>& subject,
                        const std::vector<DeviceCode>& code, SetRunPath run_path = {}) const;

 private:
  void describe_subject(Failure& failure) const;
  std::vector<Fault> errors_in(std::string_view log, const Failure& failure) const;

  const Diagnoser& diagnoser_;
  const MachineView& machine_;
  const Project& project_;
  /// CMake fills in nvcc's default itself, so its commands never show that nothing was named.
  bool names_architecture_;
};

}  // namespace warpmend
