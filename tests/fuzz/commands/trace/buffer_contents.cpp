#include "commands/trace/buffer_summary.hpp"
#include "support/fuzz.hpp"

namespace warpmend {

/// The input is memory that a kernel left behind.
FUZZ_TARGET(buffer_contents) {
  if (input.empty()) return;
  const auto choice = static_cast<std::uint8_t>(input.front());
  const auto bytes = input.substr(1);
  for (const auto type : {Type::f64, Type::f32, Type::f16, Type::bf16, type_from_contents(bytes, choice)}) {
    const auto period = static_cast<std::uint8_t>(choice % 8 + 1);
    const TypedBytes data{bytes, {.float_words = choice, .period = period, .type = type}, choice % 4U + 1};
    require(as_npy(data).starts_with("\x93NUMPY"));
    if (!is_floating(type)) continue;
    const auto summary = summarise(data);
    require(summary.nans + summary.infinities + summary.poisoned <= summary.numbers);
    require(!summary_in_words(summary).empty());
  }
}

}  // namespace warpmend
