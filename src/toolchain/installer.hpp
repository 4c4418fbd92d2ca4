#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/known_libraries.hpp"
#include "toolchain/toolchain_spec.hpp"
#include "util/progress.hpp"

namespace warpmend {

/// The packages for one folder under `managed_toolchains_folder`.
struct Installation {
  Path prefix;
  Strings packages;
};

/// micromamba, mamba or conda, whichever is found first.
std::optional<Path> find_conda_tool(const Environment& environment);

/// The toolkit, with `libraries`, and the host compiler get a folder each, so that they can be paired freely.
Result<std::vector<Installation>> plan_installation(const ToolchainSpec& spec, const Strings& libraries,
                                                    const KnownLibraries& known,
                                                    const Environment& environment);

/// Gets the packages from conda-forge. A new folder that could not be completed is removed again.
Result<> install(const Installation& installation, const Environment& environment, Progress& progress);

/// The command line that does all this.
std::string install_command(const ToolchainSpec& spec, const Strings& libraries);

}  // namespace warpmend
