#include "commands/trace/kernel_plan.hpp"

#include "agents/trace/reach.hpp"
#include "binary/ptx/pointers.hpp"
#include "commands/trace/instrumented_ptx.hpp"
#include "support/fuzz.hpp"
#include "util/byte_reader.hpp"

namespace warpmend {

FUZZ_TARGET(kernel_plan) {
  for (const auto& argument : declared_arguments(input)) require(argument.lanes >= 1 && argument.lanes <= 4);
  static_cast<void>(TypeChoice::parse(input));
  static_cast<void>(parse_guarded([&] {
    for (const auto& function : read_ptx_module(input).functions) {
      const auto plan =
          plan_kernel(std::string(function.name), ptx_parameters(function), {function, input, true}, {});
      require(plan.encoded().size() <= wire::longest_message);
      const auto value_of = [&](const wire::Term& term) {
        require(term.value + (term.bits / 8) <= plan.parameters.at(term.a).size);
        return wire::Interval{term.value - 4, term.value - 4};
      };
      std::vector<wire::Interval> values;
      wire::evaluate(plan.terms, {65535, 7, 1}, {1024, 1, 3}, value_of, values);
      for (const auto& planned : plan.slots) {
        require(std::max(planned.slot.loads, planned.slot.stores) < std::max<std::size_t>(values.size(), 1));
        const auto& slot = planned.slot;
        require(slot.layout.period >= 1 && slot.layout.period <= 32);
        require(slot.argument >= wire::indirect_argument ||
                slot.offset + 8U <= plan.parameters.at(slot.argument).size);
      }
      require(instrument(input, function).text.size() > input.size());
    }
    return true;
  }));
}

}  // namespace warpmend
