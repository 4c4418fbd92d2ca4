#pragma once

#include <cstdint>
#include <string>

#include "capture/compile_call.hpp"
#include "os/process.hpp"

namespace warpmend {

/// How far a compile must get to show whether a fault is gone. Stopping earlier would pass falsely.
enum class Stage : std::uint8_t {
  /// nvcc's check of its options.
  options,
  /// The preprocessor, whose result is the output. nvcc takes only one architecture for it.
  preprocessor,
  /// cicc, which compiles the device code to PTX.
  device_front_end,
  /// ptxas.
  device_assembler,
  /// cudafe++, which sees the host code too.
  front_ends,
  object,
  link,
};

/// The stage whose tool wrote a failed call's first error. cicc and cudafe++ word theirs alike, so this gives
/// `front_ends` for both.
Stage failing_stage(const CompileCall& call);

/// The source that a call with several was compiling when it failed; empty when that is not clear.
std::string failing_source(const CompileCall& call);

/// `call` cut short after `stage`, and to `source` if one is given, with all that it writes sent to
/// `scratch`.
Command replay_command(const CompileCall& call, Stage stage, const std::string& source, const Path& scratch);

}  // namespace warpmend
