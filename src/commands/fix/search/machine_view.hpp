#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "binary/verdict/driver_limits.hpp"
#include "capture/compile_call.hpp"
#include "catalog/known_libraries.hpp"
#include "diagnose/diagnoser.hpp"
#include "diagnose/rules/api_table.hpp"
#include "port/port_book.hpp"
#include "toolchain/clang_cuda.hpp"
#include "toolchain/toolchains.hpp"

namespace warpmend {

/// Where the result has to run.
struct RunTarget {
  Archs gpus;
  std::optional<Version> driver;
  /// This machine's own GPUs, as far as they were asked for.
  Archs local_gpus;
};

/// The machine as the search sees it. Compilers are asked about themselves once, and only when needed.
/// Safe to use from several threads.
class MachineView {
 public:
  MachineView(const Catalog& catalog, const KnownLibraries& libraries, const Diagnoser& diagnoser,
              const PortBook& ports, Environment environment, RunTarget target)
      : catalog_(catalog),
        libraries_(libraries),
        diagnoser_(diagnoser),
        ports_(ports),
        environment_(std::move(environment)),
        target_(std::move(target)),
        limits_({.version = target_.driver}, catalog) {}

  const Catalog& catalog() const { return catalog_; }
  const KnownLibraries& libraries() const { return libraries_; }
  const ApiTable& apis() const { return diagnoser_.apis(); }
  const PortBook& ports() const { return ports_; }
  const RunTarget& target() const { return target_; }

  Toolchains toolchains() const;
  /// Call after installing something.
  void forget_toolchains();
  std::optional<Toolkit> toolkit_at(const Path& nvcc) const;
  /// The toolkit that a CUDA compiler's call uses, as far as that compiler can.
  std::optional<Toolkit> toolkit_of(const CompileCall& call) const;
  /// What the compiler of `call` could do with another toolkit.
  Toolkit as_used_by(const CompileCall& call, Toolkit toolkit) const;
  std::optional<HostCompiler> host_compiler_at(const Path& compiler) const;

  /// Whether the target's driver, if known, could run `code` from that toolkit on `gpu`.
  bool can_run(const DeviceCode& code, Arch gpu, const Version& cuda) const;
  /// The driver that `cuda` needs, where the target's is known to be older.
  std::optional<Version> newer_driver_needed(const Version& cuda) const;

 private:
  std::optional<ClangCuda> clang_of(const CompileCall& call) const;

  const Catalog& catalog_;
  const KnownLibraries& libraries_;
  const Diagnoser& diagnoser_;
  const PortBook& ports_;
  Environment environment_;
  RunTarget target_;
  DriverLimits limits_;

  mutable std::mutex mutex_;
  mutable std::optional<Toolchains> toolchains_;
  mutable std::map<Path, std::optional<Toolkit>> toolkits_;
  mutable std::map<Strings, ClangCuda> clangs_;
  mutable std::map<Path, std::optional<HostCompiler>> host_compilers_;
};

}  // namespace warpmend
