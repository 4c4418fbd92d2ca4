#include "commands/trace/kernel_plan.hpp"

#include "binary/ptx/pointers.hpp"
#include "commands/trace/call_stack.hpp"
#include "support/fuzz.hpp"
#include "util/byte_reader.hpp"

namespace warpmend {

FUZZ_TARGET(kernel_plan) {
  for (const auto& argument : declared_arguments(input)) require(argument.lanes >= 1 && argument.lanes <= 4);
  require(python_frames(input).size() <= 8);
  static_cast<void>(TypeChoice::parse(input));
  static_cast<void>(parse_guarded([&] {
    for (const auto& function : read_ptx_module(input).functions) {
      const auto plan =
          plan_kernel(std::string(function.name), ptx_parameters(function), {function, input, true}, {});
      require(plan.encoded().size() <= wire::longest_message);
      for (const auto& planned : plan.slots) {
        const auto& slot = planned.slot;
        require(slot.layout.period >= 1 && slot.layout.period <= 32);
        require(slot.argument >= wire::indirect_argument ||
                slot.offset + 8U <= plan.parameters.at(slot.argument).size);
      }
    }
    return true;
  }));
}

}  // namespace warpmend
