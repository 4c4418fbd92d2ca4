#pragma once

#include <cstdint>
#include <vector>

#include "binary/ptx/body.hpp"

namespace warpmend {

/// Where a value does harm.
enum class Sink : std::uint8_t { none, global_memory, shared_memory, address, branch, call };

/// What an instruction does with undefined values. Whatever is not known here writes a defined one, so that
/// a new instruction can hide a fault but not invent one.
struct Effect {
  std::vector<Register> written;
  /// The result is undefined when one of these is, or with `needs_all`, when all are.
  std::vector<Register> sources;
  bool needs_all = false;
  /// A shuffle's second result says only whether the lane exists.
  bool only_first_result = false;
  /// Arithmetic, unlike the moves and masks that also carry padding around.
  bool computes = false;
  /// The result comes from another lane, which may have taken another path.
  bool crosses_lanes = false;
  bool is_guarded = false;
  /// It loads the NaN that the optimiser puts for `undefined + x`, and that C's NAN is too.
  bool is_folded_nan = false;

  Sink sink = Sink::none;
  std::vector<Register> consumed;
  /// Used to form an address, whatever `sink` is.
  std::vector<Register> addresses;
  /// A store of a vector or of single bytes, which is how a structure's padding is copied.
  bool may_store_padding = false;
};

/// Whether that NaN is an operand, as a float, a double or their bits.
bool names_folded_nan(const PtxInstruction& instruction);
Effect effect_of(const PtxInstruction& instruction);

}  // namespace warpmend
