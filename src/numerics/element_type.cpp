#include "numerics/element_type.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "util/enums.hpp"
#include "util/format.hpp"
#include "util/pattern.hpp"
#include "util/text.hpp"

namespace warpmend {
namespace {

std::string_view prefix_of(ElementKind kind) {
  switch (kind) {
    case ElementKind::real: return "f";
    case ElementKind::bfloat: return "bf";
    case ElementKind::signed_integer: return "i";
    case ElementKind::unsigned_integer: return "u";
  }
  unreachable();
}

double half_value(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? HUGE_VAL : std::numeric_limits<double>::quiet_NaN();
  return bits >> 15 != 0 ? -size : size;
}

template <typename Stored, typename Convert>
void decode_as(std::string_view bytes, bool big_endian, std::span<Number> numbers, Convert convert) {
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    std::array<char, sizeof(Stored)> stored;
    std::memcpy(stored.data(), bytes.data() + i * sizeof(Stored), sizeof(Stored));
    if (big_endian) std::ranges::reverse(stored);
    numbers[i] = convert(std::bit_cast<Stored>(stored));
  }
}

template <typename Signed>
void decode_integers(const ElementType& type, std::string_view bytes, std::span<Number> numbers) {
  const auto convert = [](auto value) { return Number::of_integer(value); };
  if (type.kind == ElementKind::signed_integer) {
    decode_as<Signed>(bytes, type.big_endian, numbers, convert);
  } else {
    decode_as<std::make_unsigned_t<Signed>>(bytes, type.big_endian, numbers, convert);
  }
}

/// The place of a value's size among those of a type, counted from zero.
std::uint64_t rank_of(double value, int fraction_bits, int least_exponent) {
  const double size = std::abs(value);
  if (fraction_bits == 52) return std::bit_cast<std::uint64_t>(size);
  const int exponent = size == 0 ? least_exponent : std::max(std::ilogb(size), least_exponent);
  return (static_cast<std::uint64_t>(exponent - least_exponent) << fraction_bits) +
         static_cast<std::uint64_t>(std::nearbyint(std::ldexp(size, fraction_bits - exponent)));
}

}  // namespace

Number Number::of_integer(long double exact) {
  const auto value = static_cast<double>(exact);
  return {value, static_cast<double>(exact - value)};
}

std::optional<ElementType> ElementType::parse(std::string_view text) {
  static const Pattern form(R"(^(?:(f|fp|float)|(bf|bfloat)|(i|int)|u|uint)(8|16|32|64)(be)?$)");
  const auto name = lower(text);
  const auto match = form.find(name);
  if (!match) return std::nullopt;
  ElementType type{ElementKind::unsigned_integer, static_cast<std::size_t>(*parse_int((*match)[4]) / 8),
                   !(*match)[5].empty()};
  if (!(*match)[1].empty()) type.kind = ElementKind::real;
  if (!(*match)[2].empty()) type.kind = ElementKind::bfloat;
  if (!(*match)[3].empty()) type.kind = ElementKind::signed_integer;
  const bool exists = type.kind == ElementKind::bfloat ? type.size == 2 : type.is_integer() || type.size > 1;
  return exists ? std::optional(type) : std::nullopt;
}

std::string ElementType::name() const { return format("{}{}", prefix_of(kind), 8 * size); }

int ElementType::fraction_bits() const {
  if (is_integer()) return 64;
  if (size == 2) return kind == ElementKind::bfloat ? 7 : 10;
  return size == 4 ? 23 : 52;
}

std::uint64_t ElementType::ulps_between(double a, double b) const {
  const int bits = std::min(fraction_bits(), 52);
  const int least_exponent = bits == 10 ? -14 : -126;
  const auto first = rank_of(a, bits, least_exponent);
  const auto second = rank_of(b, bits, least_exponent);
  if (std::signbit(a) != std::signbit(b)) return first + second;
  return std::max(first, second) - std::min(first, second);
}

void ElementType::decode(std::string_view bytes, std::span<Number> numbers) const {
  const auto widen = [](double value) { return Number{value}; };
  if (kind == ElementKind::bfloat) {
    decode_as<std::uint16_t>(bytes, big_endian, numbers,
                             [](std::uint32_t bits) { return Number{std::bit_cast<float>(bits << 16U)}; });
  } else if (kind == ElementKind::real) {
    if (size == 8) decode_as<double>(bytes, big_endian, numbers, widen);
    if (size == 4) decode_as<float>(bytes, big_endian, numbers, widen);
    if (size == 2) {
      decode_as<std::uint16_t>(bytes, big_endian, numbers,
                               [](auto bits) { return Number{half_value(bits)}; });
    }
  } else {
    if (size == 8) decode_integers<std::int64_t>(*this, bytes, numbers);
    if (size == 4) decode_integers<std::int32_t>(*this, bytes, numbers);
    if (size == 2) decode_integers<std::int16_t>(*this, bytes, numbers);
    if (size == 1) decode_integers<std::int8_t>(*this, bytes, numbers);
  }
}

}  // namespace warpmend
