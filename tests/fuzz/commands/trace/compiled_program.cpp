#include "commands/trace/cubin_ptx.hpp"
#include "commands/trace/inductor_cache.hpp"
#include "commands/trace/xla_dump.hpp"
#include "support/fuzz.hpp"
#include "util/byte_reader.hpp"

namespace warpmend {

/// The input is what XLA, torch.compile or ptxas wrote.
FUZZ_TARGET(compiled_program) {
  for (const auto& [kernel, fusion] : read_xla_module(input)) {
    for (const auto& array : fusion.results) require(array.shape.sizes.size() == array.shape.strides.size());
    require(suspects_among(fusion.operations, true).empty() == fusion.operations.empty());
  }
  for (const auto& operation :
       operations_of_call({input, static_cast<int>(input.size() % 40), "kernel"}, input))
    require(is_users_file(operation.place.file));
  static_cast<void>(parse_guarded([&] { return ptx_in_cubin(input); }));
}

}  // namespace warpmend
