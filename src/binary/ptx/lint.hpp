#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "binary/ptx/unset_values.hpp"
#include "util/result.hpp"
#include "util/text.hpp"

namespace warpmend {

/// An instruction, and its source where the PTX has line information.
struct CodePlace {
  std::string instruction;
  std::string file;
  int line = 0;
  /// "traversal.h:390", when the line was inlined there.
  std::string inlined_at;
};

/// A function in which a value that was never written does harm. Names are mangled.
struct UninitialisedValue {
  std::string function;
  /// The function itself, or a kernel that calls it, if this PTX has one.
  std::string kernel;
  Certainty certainty = Certainty::every_path;
  std::size_t registers = 0;
  CodePlace first_read;
  CodePlace harm;
  Sink sink = Sink::none;
};

struct PtxLint {
  std::size_t kernels = 0;
  std::size_t device_functions = 0;
  std::vector<UninitialisedValue> faults;
  /// Each function that could not be analysed, with the reason.
  Strings skipped;
};

Result<PtxLint> lint_ptx(std::string_view text);

}  // namespace warpmend
