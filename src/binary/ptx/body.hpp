#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace warpmend {

/// Registers are numbered from 1 as they are first met.
using Register = std::uint32_t;
/// Stands for a guard that is declared outside the body, and so has a value.
inline constexpr Register outside_register = 0;

/// A place that .loc names; line 0 when there is none.
struct PtxLocation {
  int file = 0;
  int line = 0;
};

/// A register within an instruction.
struct PtxOperand {
  Register name = 0;
  /// Which operand it is in, from 0. The registers of a vector share one position.
  std::uint32_t position = 0;
  bool in_address = false;
};

struct PtxInstruction {
  /// With its modifiers: st.global.v4.f32.
  std::string_view opcode;
  /// From the opcode to the semicolon.
  std::string_view text;
  std::optional<Register> guard;
  std::vector<PtxOperand> registers;
  /// Operands of any kind.
  std::uint32_t operand_count = 0;
  PtxLocation location;
  /// The line of the function itself, where `location` lies in something inlined into it.
  PtxLocation outermost;
};

/// The instructions from `begin` up to `end`, which are entered only at the first.
struct PtxBlock {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  std::vector<std::uint32_t> successors;
  std::vector<std::uint32_t> predecessors;
  /// The thread can end or return here.
  bool may_leave = false;
};

struct PtxBody {
  std::vector<PtxInstruction> instructions;
  /// The first is empty and is the entry. Those that cannot be reached have no edges.
  std::vector<PtxBlock> blocks;
  std::size_t register_count = 0;
};

/// "st" for st.global.f32.
inline std::string_view operation_of(std::string_view opcode) { return opcode.substr(0, opcode.find('.')); }

/// Reads what stands between a function's braces. Throws Malformed.
PtxBody read_ptx_body(std::string_view text);

}  // namespace warpmend
