#include "call.hpp"

#include <algorithm>
#include <cstring>

#include "tracer.hpp"

namespace warpmend::tracer {

Status Call::reported(Tracer& tracer, Status status) const {
  if (status != success && status != not_ready && status != deinitialised)
    tracer.report_error(name(), status, "");
  return status;
}

Handle Call::stream(Handle given) const {
  if (given) return given;
  return handle_of(name_.ends_with("_ptsz") || name_.ends_with("_ptds") ? per_thread_stream : legacy_stream);
}

Tracer* Call::begin() const {
  Tracer* tracer = Tracer::get();
  if (tracer)
    memcpy(tracer->board.last_call.data(), name(),
           std::min(name_.size() + 1, tracer->board.last_call.size() - 1));
  return tracer;
}

}  // namespace warpmend::tracer
