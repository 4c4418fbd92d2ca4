#pragma once

#include "catalog/catalog.hpp"
#include "catalog/data_folder.hpp"
#include "commands/matrix/cell_store.hpp"
#include "commands/matrix/workarounds.hpp"

namespace warpmend {

/// What only changes how stored results are read, and so reruns nothing.
struct JudgingRules {
  CompareOptions compare;
  FaultKnowledge fault;

  static JudgingRules from(const ProjectSettings& settings);
};

/// Gives each cell its status, root cause and verdicts from what the store holds, and the matrix its
/// findings.
Result<> conclude_matrix(Matrix& matrix, const CellStore& store, const JudgingRules& rules,
                         const Catalog& catalog, const DataFolders& data_folders);

}  // namespace warpmend
