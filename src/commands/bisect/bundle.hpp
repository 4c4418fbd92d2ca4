#pragma once

#include "commands/bisect/investigation.hpp"

namespace warpmend {

/// Packs into `request.bundle`, a .tar.gz, what a compiler's vendor needs: for each culprit file and side,
/// the command, the preprocessed source, the PTX and the machine code.
Result<> write_bundle(const Investigation& investigation, const Bisection& report, const Observation& failure,
                      TestBench& bench, const BisectRequest& request, const Path& scratch,
                      const Environment& environment);

}  // namespace warpmend
