#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "catalog/catalog.hpp"
#include "compiler/compiler_line.hpp"
#include "compiler/device_targets.hpp"
#include "util/environment.hpp"
#include "util/path.hpp"
#include "util/version.hpp"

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

/// A toolkit, as far as a compiler must be told of it.
struct ToolkitPlace {
  Version version;
  Path root;
  /// Empty when the headers are in `root`/include.
  Path headers_elsewhere;
};

/// What an OpenACC or OpenMP program is built for.
struct Offloading {
  bool is_openacc = false;
  /// None to stay on the host.
  Archs targets;
  std::optional<ToolkitPlace> toolkit;
  Version compiler;
};

/// All that differs between compilers in reading and changing a line. The defaults suit one that compiles
/// host code itself and takes GCC's options.
class CompilerDriver {
 public:
  static const CompilerDriver& of(CompilerKind kind);
  static const CompilerDriver& of(HostFamily family);
  /// By its name. Any other is taken for GCC.
  static const CompilerDriver& of(const Path& program);

  CompilerDriver() = default;
  CompilerDriver(const CompilerDriver&) = delete;
  CompilerDriver& operator=(const CompilerDriver&) = delete;
  virtual ~CompilerDriver() = default;

  virtual CompilerKind kind() const = 0;
  /// It belongs to a toolkit and hands host code to another compiler, as nvcc does.
  virtual bool wraps_host_compiler() const { return false; }

  // Reading a line.
  /// Its half of the table of options.
  virtual unsigned dialect() const { return trait::host; }
  /// `typed` with the options that it reads from variables, which are taken out of `environment`.
  virtual Strings take_in_variables(Strings typed, Environment& /*environment*/) const { return typed; }
  virtual Strings response_files(const CompilerOption& option) const;
  virtual Strings split_response_file(std::string_view text) const { return split_arguments(text); }
  DeviceTargets targets(const CompilerLine& line, const TargetDefaults& defaults) const;

  // Options to add to a line. None where it has no way to say that.
  /// The shortest that generate `code`.
  virtual Strings target_flags(const std::vector<DeviceCode>& code) const = 0;
  /// For a line that keeps its own options, and already generates `kept` and `removed`.
  virtual Strings appended_target_flags(const TargetEdit& edit) const { return target_flags(edit.added); }
  virtual Strings toolkit_flags(const ToolkitPlace& /*toolkit*/) const { return {}; }
  /// To compile host code with `cxx`.
  virtual Strings host_flags(const Path& /*cxx*/) const { return {}; }
  /// To compile against the C++ library of the GCC whose crtbegin.o is in `gcc_folder`.
  virtual Strings standard_library_flags(const Path& /*gcc_folder*/, const Version& /*compiler*/) const {
    return {};
  }
  /// A whole CUDA program with machine code for `targets` alone, and the shared runtime.
  virtual Strings program_flags(const Archs& /*targets*/, bool /*debugs_device_code*/) const { return {}; }
  virtual Strings offloading_flags(const Offloading& /*wanted*/) const { return {}; }
  /// Its own spelling of one of nvcc's options with its value. Nothing when it has no such option.
  virtual std::optional<Strings> from_nvcc(const Strings& option, bool compiles_cuda) const;
  /// The same for an option of the host compiler's, or the linker's.
  virtual Strings from_host(const Strings& option) const { return option; }
  /// A variable that adds `flags` to each of its calls, and the words to append to it. Nothing if there is
  /// none.
  virtual std::optional<std::pair<std::string, Strings>> flags_in_variable(
      const Strings& /*flags*/, const Environment& /*environment*/) const {
    return std::nullopt;
  }

  // Changing a line.
  virtual void set_targets(CompilerLine& line, const std::vector<DeviceCode>& code) const;
  void set_toolkit(CompilerLine& line, const ToolkitPlace& toolkit) const;
  void set_host(CompilerLine& line, const Path& cxx) const;
  /// For the line of one CUDA source.
  virtual void stop_after(CompilerLine& line, Stage stage) const;
  /// Has a CUDA source preprocessed as the device, or else the host, sees it, with one output.
  virtual void choose_side(CompilerLine& /*line*/, bool /*for_host*/) const {}

 protected:
  /// Adds what the line names.
  virtual void read_targets(const CompilerLine& line, const TargetDefaults& defaults,
                            DeviceTargets& targets) const = 0;
};

const CompilerDriver& nvcc_driver();
const CompilerDriver& clang_driver();
const CompilerDriver& nvhpc_driver();
const CompilerDriver& gcc_driver();

/// Each option with its value: {"-Xptxas", "-O0"}, {"-g"}.
std::vector<Strings> flag_groups(const Strings& flags);

}  // namespace warpmend
