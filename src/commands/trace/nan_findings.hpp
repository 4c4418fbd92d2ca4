#pragma once

#include "commands/trace/finding_context.hpp"

namespace warpmend {

/// The buffers of the launch with the first NaN. Either may be absent.
struct CulpritCopies {
  const BufferCopies* after = nullptr;
  /// From a second run.
  const BufferCopies* before = nullptr;
};

/// Whether the launch may have read the buffer that it put the NaN in.
bool overwrote_input(const ProcessRecord& process);

/// The process's first NaN, then what may explain it.
TraceFindings explain_nan(const FindingContext& context, CulpritCopies copies, bool poisoned);

}  // namespace warpmend
