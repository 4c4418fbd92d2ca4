#include "commands/trace/signature.hpp"

#include <algorithm>

#include "util/demangle.hpp"
#include "util/pattern.hpp"
#include "util/text.hpp"

namespace warpmend {
namespace {

/// From the end, since template arguments and lambdas have parentheses and commas of their own.
Strings parameter_list(std::string_view name) {
  if (!name.ends_with(')')) return {};
  Strings list;
  auto end = name.size() - 1;
  int depth = 0;
  for (auto at = end; at-- > 0;) {
    if (depth == 0 && (name[at] == ',' || name[at] == '(')) {
      const auto text = trim(name.substr(at + 1, end - at - 1));
      if (!text.empty()) list.emplace(list.begin(), text);
      if (name[at] == '(') return list;
      end = at;
    }
    if (contains(")>]}", name.substr(at, 1))) ++depth;
    if (contains("(<[{", name.substr(at, 1))) --depth;
  }
  return {};
}

void classify_target(std::string_view target, DeclaredArgument& argument) {
  static const Pattern complex(R"(^(?:[\w:]*::)?complex<(.*?) ?>$)");
  static const Pattern wide(R"(^(float|double)([1-4])?(?:_16a|_32a)?$)");
  static const Pattern half(R"(^(?:__half(2)?(?:_raw)?|_Float16|c10::Half|cutlass::half_t|Eigen::half)$)");
  static const Pattern brain(
      R"(^(?:__nv_bfloat16(2)?(?:_raw)?|c10::BFloat16|cutlass::bfloat16_t|Eigen::bfloat16)$)");
  static const Pattern integer(
      R"(^(?:(?:unsigned )?(?:int|short|long|long long|__int128)|bool|u?(?:char|short|int|long|longlong)[1-4]|__nv_fp[468]\w*|curandState\w*|.*\*)$)");
  static const Pattern bytes(R"(^(?:void|(?:un)?(?:signed )?char|std::byte)$)");
  const auto pair = complex.find(target);
  if (pair) target = (*pair)[1];
  if (const auto match = wide.find(target)) {
    argument.type = (*match)[1] == "float" ? Type::f32 : Type::f64;
    argument.lanes = parse_int((*match)[2]).value_or(1);
  }
  for (const auto& [pattern, type] : {std::pair(&half, Type::f16), {&brain, Type::bf16}}) {
    if (const auto match = pattern->find(target)) {
      argument.type = type;
      argument.lanes = (*match)[1].empty() ? 1 : 2;
    }
  }
  if (pair) argument.lanes = 2;
  if (integer.found_in(target)) argument.type = Type::integer;
  argument.points_to_class = argument.type == Type::unknown && !bytes.found_in(target);
}

DeclaredArgument declared(const std::string& text) {
  static const Pattern pointer(
      R"(^(.*?)((?: const| volatile)*) ?(?:[*&](?: const| restrict)*|\([*&]\)(?: ?\[\d*\])+)$)");
  static const Pattern number(R"(^(?:(?:un)?signed )?(?:char|short|int|long|long long|bool|float|double)$)");
  DeclaredArgument argument{.text = text, .is_number = number.found_in(text)};
  if (const auto match = pointer.find(text)) {
    argument.is_pointer = true;
    argument.points_to_const = contains((*match)[2], "const");
    classify_target((*match)[1], argument);
  }
  return argument;
}

}  // namespace

std::vector<DeclaredArgument> declared_arguments(std::string_view demangled_name) {
  std::vector<DeclaredArgument> arguments;
  for (const auto& text : parameter_list(demangled_name)) arguments.push_back(declared(text));
  return arguments;
}

std::uint8_t types_named_in(std::string_view demangled_name) {
  // In this order, each removed before the next is looked for: "bfloat16" holds "float16", which holds
  // "float".
  static const std::array<std::pair<Pattern, Type>, 4> spellings{{
      {Pattern(R"(bfloat16|bf16|nvjet_(?:sm\d+_)?t)"), Type::bf16},
      {Pattern(R"(float16|fp?16|(?:\b|_)half|hgemm|nvjet_(?:sm\d+_)?h)"), Type::f16},
      {Pattern(R"(float64|fp?64|double|[dz]gemm)"), Type::f64},
      {Pattern(R"(float|fp?32|[sc]gemm)"), Type::f32},
  }};
  static const Pattern of_integers(
      R"([<(](?:unsigned )?(?:int|long|short|char|bool)[>)]|_u?int(?:8|16|32|64))");
  auto name = lower(demangled_name);
  std::uint8_t bits = 0;
  for (const auto& [pattern, type] : spellings) {
    if (pattern.found_in(name)) bits |= wire::bit_of(type);
    name = pattern.replace(name, [](const Match&) { return " "; });
  }
  return bits == 0 && of_integers.found_in(name) ? wire::bit_of(Type::integer) : bits;
}

}  // namespace warpmend
