#include "commands/trace/number_type.hpp"

#include "agents/trace/scan_judge.hpp"
#include "numerics/element_type.hpp"
#include "util/byte_reader.hpp"
#include "util/enums.hpp"
#include "util/text.hpp"

namespace warpmend {
namespace {

ElementType stored_as(Type type) {
  return {type == Type::bf16 ? ElementKind::bfloat : ElementKind::real, bytes_of(type)};
}

}  // namespace

std::string_view id_of(Type type) {
  switch (type) {
    case Type::unknown: return "unknown";
    case Type::f64: return "fp64";
    case Type::f32: return "fp32";
    case Type::f16: return "fp16";
    case Type::bf16: return "bf16";
    case Type::integer: return "integer";
  }
  unreachable();
}

std::optional<Type> parse_type(std::string_view name) {
  const auto word = lower(name);
  if (word == "int" || word == "integer") return Type::integer;
  if (word == "double") return Type::f64;
  if (word == "float") return Type::f32;
  if (word == "half") return Type::f16;
  const auto stored = ElementType::parse(word);
  for (const auto type : {Type::f64, Type::f32, Type::f16, Type::bf16}) {
    if (stored == stored_as(type)) return type;
  }
  return std::nullopt;
}

bool is_floating(Type type) { return type != Type::unknown && type != Type::integer; }

std::size_t bytes_of(Type type) {
  switch (type) {
    case Type::unknown: return 1;
    case Type::f64: return 8;
    case Type::f32: return 4;
    case Type::f16:
    case Type::bf16: return 2;
    case Type::integer: return 1;
  }
  unreachable();
}

double number_at(std::string_view bytes, Type type) {
  const auto stored = stored_as(type);
  Number number;
  stored.decode(ByteReader(bytes, "a buffer").part(0, stored.size, "a number").bytes(), {&number, 1});
  return number.value;
}

Type type_from_contents(std::string_view bytes, std::uint8_t hints) {
  // In a pool, what lies further on may be another array.
  const ByteReader start(bytes.substr(0, 512), "a buffer");
  wire::Neighbours all;
  wire::Neighbours odd;
  for (std::size_t at = 0; start.holds(at, 4); at += 4) {
    all.add(start.u32(at));
    if (at % 8 != 0) odd.add(start.u32(at));
  }
  const auto hinted = [&](Type type) { return (hints & wire::bit_of(type)) != 0; };
  const auto most = [](unsigned part, unsigned whole) { return whole != 0 && part * 8 >= whole * 7; };
  const bool only_odd_words_fit = !most(all.like_f32 - odd.like_f32, all.words - odd.words);
  if (most(odd.like_f32, odd.words) && only_odd_words_fit && (hinted(Type::f64) || odd.words >= 8))
    return Type::f64;
  if (hinted(Type::f16) && (all.words == 0 || all.look_f16())) return Type::f16;
  if (all.look_bf16()) return Type::bf16;
  if (most(all.like_f32, all.words)) return Type::f32;
  for (const auto type : {Type::bf16, Type::f32, Type::f64}) {
    if (all.words == 0 && hinted(type)) return type;
  }
  return Type::unknown;
}

}  // namespace warpmend
