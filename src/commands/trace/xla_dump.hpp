// JAX keeps all its arrays in one pool, and its kernels have no PTX. But XLA can be asked to write each
// program that it compiles to a folder, as text. That has the shape and type of each kernel's arguments, and
// the line of each operation in it.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>

#include "commands/trace/fused_operations.hpp"
#include "commands/trace/number_type.hpp"
#include "commands/trace/tensor_shape.hpp"
#include "util/environment.hpp"

namespace warpmend {

struct XlaArray {
  Type type = Type::unknown;
  /// 0 for a type whose size is not known.
  std::uint64_t bytes = 0;
  TensorShape shape;
  /// For an operand, the call to cuBLAS or the like that wrote it.
  std::optional<FusedOperation> library_call;
};

struct XlaFusion {
  /// Its kernel takes a pointer to each, in this order.
  std::vector<XlaArray> operands;
  std::vector<XlaArray> results;
  FusedOperations operations;
  /// It has a constant that is not finite, and whether it does any arithmetic.
  bool has_mask = false;
  bool computes = false;
  /// It has an argmax, an argsort or a cast of numbers to integers.
  bool picks_integers = false;
  bool tests_for_nan = false;
};

/// By the name of the kernel.
std::map<std::string, XlaFusion> read_xla_module(std::string_view text);

class XlaDumps {
 public:
  XlaDumps() = default;
  /// Asks XLA to write to `folder`, unless the user has asked for a dump of their own.
  XlaDumps(Path folder, Environment& environment);

  /// Programs share their kernels' names. Each loads a kernel once, soon after it was compiled, so this gives
  /// the latest fusion that the process has not yet taken.
  const XlaFusion* take(const std::string& kernel, std::size_t arguments, std::uint64_t process);

 private:
  Path folder_;
  std::set<Path> read_;
  std::deque<std::map<std::string, XlaFusion>> modules_;
  std::set<std::pair<const XlaFusion*, std::uint64_t>> taken_;
};

}  // namespace warpmend
