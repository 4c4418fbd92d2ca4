#pragma once

#include <string_view>
#include <vector>

#include "diagnose/diagnosis.hpp"
#include "os/files.hpp"

namespace warpmend {

/// What `explain` takes from a saved `warpmend doctor --json`.
struct SavedMachine {
  Context context;
  /// Its errors and warnings. Remedies are left out: they are commands from someone else's file.
  std::vector<Finding> findings;
};

Result<SavedMachine> parse_saved_machine(std::string_view text);
/// The error names the file.
Result<SavedMachine> read_saved_machine(const Path& path);

/// A saved finding becomes evidence for a fault with the same cause. The others follow as notes.
void add_saved_findings(Diagnosis& diagnosis, const SavedMachine& machine);

}  // namespace warpmend
