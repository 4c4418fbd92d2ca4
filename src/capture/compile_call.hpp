#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "compiler/driver.hpp"
#include "os/files.hpp"

namespace warpmend {

/// One call of a compiler during a build.
struct CompileCall {
  /// The compiler, behind any cache.
  Path program;
  /// With response files read in and variables such as NVCC_APPEND_FLAGS too.
  CompilerLine line;
  Path folder;
  /// Without the capture's own variables. Shared, because a large build has thousands of calls.
  std::shared_ptr<const Environment> environment;
  bool through_cache = false;
  /// Nothing when the call never ended; 128 + N after signal N.
  std::optional<int> status;
  /// What a failed call wrote to standard error.
  std::string messages;

  const CompilerDriver& driver() const { return line.driver(); }
  /// It is nvcc's, or another compiler's with a CUDA source.
  bool is_of_cuda_compiler() const { return driver().wraps_host_compiler() || reads_cuda(); }
  bool failed() const { return status.value_or(0) != 0; }
  /// It takes a CUDA source, if only to list its headers.
  bool reads_cuda() const;
  bool compiles_cuda() const { return reads_cuda() && !line.has_any({"-E", "-M", "-MM", "-dryrun"}); }
  bool is_relocatable() const {
    return line.has_any({"-dc"}) || line.has_any({"-fgpu-rdc"}) || line.last("-rdc") == "true";
  }
  /// A question about the compiler, or a configure check, as opposed to a part of the project.
  bool is_query() const;
  Paths source_paths() const;
  /// The full path of the file that it writes, or of the first.
  Path output() const;
  /// Whether the build let a failed call's messages through to `log`.
  bool was_shown_in(std::string_view log) const;
};

/// Reads the records that agents/capture.c writes.
class RecordReader {
 public:
  /// `agent` is the library's path, to be taken out of LD_PRELOAD.
  explicit RecordReader(Path agent) : agent_(std::move(agent)) {}

  std::optional<CompileCall> read(std::string_view record);

 private:
  std::shared_ptr<const Environment> shared(Environment environment);

  Path agent_;
  /// The same words can mean another thing to another compiler.
  std::map<CompilerKind, CompilerLine::OptionPool> options_;
  std::map<std::size_t, std::shared_ptr<const Environment>> environments_;
};

}  // namespace warpmend
