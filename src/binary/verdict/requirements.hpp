#pragma once

#include <optional>
#include <string>
#include <vector>

#include "binary/verdict/verdict_findings.hpp"

namespace warpmend {

/// One item of `--require`: machine code for a GPU, PTX for it, or with no `arch`, PTX for GPUs to come.
struct Requirement {
  std::optional<Arch> arch;
  bool is_ptx = false;

  std::string text() const;
};

/// Each of `lists` is like "sm_80,sm_90,ptx".
Result<std::vector<Requirement>> parse_requirements(const Strings& lists, const Catalog& catalog);

/// A finding when the file does not meet `requirement`.
std::optional<Finding> check_requirement(const Requirement& requirement, CodeInventory& inventory,
                                         const VerdictWriter& writer);

}  // namespace warpmend
