#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "binary/ptx/body.hpp"

namespace warpmend {

/// Bits for what a value was made as. A register's declared type does not say: halves live in integer
/// registers, and newer compilers keep floats there too.
namespace made_as {
inline constexpr std::uint8_t f64 = 1;
inline constexpr std::uint8_t f32 = 2;
inline constexpr std::uint8_t f16 = 4;
inline constexpr std::uint8_t bf16 = 8;
inline constexpr std::uint8_t any_float = 15;
inline constexpr std::uint8_t integer = 16;
/// It comes from memory or is a constant, and so could be anything.
inline constexpr std::uint8_t given = 32;
}  // namespace made_as

/// A number is `residue` plus a multiple of `modulus`. For a pointer, this is its offset from where it began.
struct Congruence {
  /// 0 for a constant; negative while nothing is known.
  std::int64_t modulus = -1;
  std::int64_t residue = 0;

  static Congruence any() { return {1, 0}; }
  Congruence joined(Congruence other) const;
  Congruence operator+(Congruence other) const;
  Congruence operator*(Congruence other) const;
  bool operator==(const Congruence&) const = default;
};

/// All that a register may hold anywhere in a kernel.
struct PtxValue {
  /// A bit for each pointer that it may be derived from.
  std::uint64_t origins = 0;
  std::uint8_t made = 0;
  Congruence offset;

  PtxValue joined(const PtxValue& other) const {
    return {origins | other.origins, static_cast<std::uint8_t>(made | other.made),
            offset.joined(other.offset)};
  }
  bool operator==(const PtxValue&) const = default;
};

/// An instruction cut into the parts that tell where its data goes.
struct PtxStatement {
  struct Operand {
    /// One name or number, or those of a vector or an address.
    std::vector<std::string_view> words;
    bool is_address = false;
    /// For an address, what is added to its first word. For a number, its value.
    std::int64_t constant = 0;
  };

  explicit PtxStatement(const PtxInstruction& instruction);

  /// "global" in ld.global.f32.
  bool has(std::string_view modifier) const;
  const Operand* address() const;

  std::string_view opcode;
  std::string_view operation;
  /// Of the first type that the opcode names.
  std::uint8_t made = 0;
  std::uint32_t bytes = 0;
  std::vector<Operand> operands;
};

}  // namespace warpmend
