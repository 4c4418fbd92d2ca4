#include "commands/trace/tracer_messages.hpp"
#include "support/fuzz.hpp"

namespace warpmend {

FUZZ_TARGET(tracer_message) {
  // Slashes would let it open any file.
  if (contains(input, "/")) return;
  ProcessRecord record;
  CodeShelf shelf;
  for (const auto message : lines_of(input))
    require(take_message(message, record, shelf, {}).value_or("").size() <= wire::longest_message);
}

}  // namespace warpmend
