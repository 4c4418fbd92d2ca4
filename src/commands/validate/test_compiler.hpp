#pragma once

#include <optional>
#include <string>

#include "commands/validate/validation.hpp"
#include "toolchain/chosen_toolchain.hpp"

namespace warpmend {

/// How one variant of a test is compiled, less its sources, libraries and output, and how it is run.
struct TestRecipe {
  Strings arguments;
  /// Entries of the form NAME=value for the run.
  Strings settings;
};

bool compiles(const ChosenToolchain& toolchain, ProgrammingModel model);

/// With no `targets`, OpenACC and OpenMP are built for the host alone. Nothing for a variant that the test or
/// the compiler does not have.
std::optional<TestRecipe> recipe_for(const ChosenToolchain& toolchain, const TestManifest& test,
                                     BuildVariant variant, const Archs& targets);
/// What follows the sources.
Strings link_arguments(const ChosenToolchain& toolchain, ProgrammingModel model);
/// The shared libraries that the programs need and that a machine without this toolchain lacks, each with the
/// name that the loader asks for.
std::vector<std::pair<std::string, Path>> runtime_libraries(const ChosenToolchain& toolchain,
                                                            const Environment& environment);

}  // namespace warpmend
