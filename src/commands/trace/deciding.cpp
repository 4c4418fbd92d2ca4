#include "commands/trace/deciding.hpp"

#include <set>

#include "binary/ptx/body.hpp"
#include "util/pattern.hpp"
#include "util/text.hpp"

namespace warpmend {

Deciding deciding_by_name(std::string_view kernel) {
  static const Pattern of_pytorch(
      R"(at::native::.*(?:(?:Max|Min)Ops<|Sort|gather(?:TopK|KthValue)|searchsorted|compute_mode|direct_copy_kernel)|)"
      R"(at_cuda_detail::cub::.*Sort)");
  static const Pattern by_its_name(R"((?i)arg_?(?:max|min|sort)|^triton_\w+_sort_)");
  static const Pattern comparing(R"(at::native::.*(?:compare_scalar_kernel|::CompareFunctor)<)");
  if (of_pytorch.found_in(kernel) || (by_its_name.found_in(kernel) && !contains(kernel, "nan")))
    return Deciding::picks;
  return comparing.found_in(kernel) ? Deciding::compares : Deciding::no;
}

bool decides_blindly(std::string_view body) {
  static const Pattern of_floats(R"(\.b?f(?:16|32|64))");
  static const Pattern rounding(R"(^cvt\.r[nzmp]i\.(?:ftz\.|sat\.)*[su]\d)");
  static const Pattern asks_for_nan(R"(^testp|^setp?\.(?:nan|num)\.)");
  static const Pattern infinity(R"(0f7F800000|0d7FF0000000000000)");
  std::set<Register> magnitudes;
  bool decides = false;
  for (const auto& instruction : read_ptx_body(body).instructions) {
    const auto& registers = instruction.registers;
    if (registers.size() < 2 || !of_floats.found_in(instruction.opcode)) continue;
    const auto operation = operation_of(instruction.opcode);
    if (operation == "abs") magnitudes.insert(registers[0].name);
    const bool compares = operation == "setp" || operation == "set";
    // isnan and isfinite compare a magnitude with infinity, and x != x a number with itself.
    const bool tests =
        compares && ((magnitudes.contains(registers[1].name) && infinity.found_in(instruction.text)) ||
                     (registers.size() > 2 && registers[1].name == registers[2].name));
    if (tests || asks_for_nan.found_in(instruction.opcode)) return false;
    decides = decides || compares || rounding.found_in(instruction.opcode);
  }
  return decides;
}

}  // namespace warpmend
