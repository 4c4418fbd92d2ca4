#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace warpmend {

/// A value that keeps every digit of a 64-bit integer: `residue` is what a double rounds away.
struct Number {
  double value = 0;
  double residue = 0;

  static Number of_integer(long double exact);
};

enum class ElementKind : std::uint8_t { real, bfloat, signed_integer, unsigned_integer };

/// How one number is stored.
struct ElementType {
  ElementKind kind = ElementKind::real;
  std::size_t size = 8;
  bool big_endian = false;

  /// Takes f16, bf16, f32, f64, i8 to i64 and u8 to u64, long names such as float32, and "be" after any.
  static std::optional<ElementType> parse(std::string_view text);

  bool operator==(const ElementType&) const = default;
  std::string name() const;
  bool is_integer() const { return kind != ElementKind::real && kind != ElementKind::bfloat; }
  /// The bits after the binary point; for integers, more than any real type has.
  int fraction_bits() const;
  /// How many values of this type lie from one finite value to the other, once both are rounded to it.
  std::uint64_t ulps_between(double a, double b) const;
  /// `bytes` holds exactly as many elements as `numbers`.
  void decode(std::string_view bytes, std::span<Number> numbers) const;
};

}  // namespace warpmend
