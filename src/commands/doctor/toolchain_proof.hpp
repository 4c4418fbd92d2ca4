#pragma once

#include <cstdint>
#include <string>

#include "commands/doctor/machine_checks.hpp"
#include "util/progress.hpp"

namespace warpmend {

enum class StepStatus : std::uint8_t { passed, failed, skipped };

std::string_view id_of(StepStatus status);

struct ProofStep {
  StepStatus status = StepStatus::skipped;
  /// What was done, or why it was not.
  std::string detail;
  /// Of a step that failed.
  std::string output;
};

/// What became of agents/toolchain_proof.cu.
struct ToolchainProof {
  ProofStep compile;
  ProofStep link;
  ProofStep run;
  /// What it was built for; none for nvcc's default.
  Archs targets;

  static ToolchainProof skipped(const std::string& reason);
  /// Null when none failed.
  const ProofStep* failed_step() const;
};

/// Builds with the active toolchain in `environment`, and runs the result where there is a GPU.
ToolchainProof prove_toolchain(const DoctorContext& context, const Environment& environment,
                               Progress& progress);

}  // namespace warpmend
