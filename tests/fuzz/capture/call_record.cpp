#include "capture/replay.hpp"
#include "compiler/device_targets.hpp"
#include "support/fuzz.hpp"

namespace warpmend {

FUZZ_TARGET(call_record) {
  const auto call = RecordReader("/agent.so").read(input);
  if (!call) return;
  require(call->line.with_words(call->line.words()).words() == call->line.words());
  call->driver().targets(call->line, {.supported = {{52}, {80}}, .default_arch = {52}});
  const auto command = replay_command(*call, failing_stage(*call), failing_source(*call), "/scratch");
  require(command.arguments.back().starts_with("/scratch"));
}

}  // namespace warpmend
