#include "project/cmake/cmake_adapter.hpp"

#include "os/process.hpp"
#include "project/arch_text.hpp"
#include "project/cmake/cached_options.hpp"
#include "project/definitions.hpp"
#include "project/flag_text.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/shell_quote.hpp"

namespace warpmend {
namespace {

Definitions definitions_in(Recipe& recipe) { return {recipe.line(), is_cmake_configure}; }

Route defining(const std::string& name, const std::string& value) {
  return [=](Recipe& recipe) { return definitions_in(recipe).set(name, value); };
}

/// FindCUDA wants include/ and lib/ below one folder, and conda keeps them in targets/<platform>.
Path find_cuda_root(const Toolkit& toolkit) {
  const bool root_is_whole =
      is_file(toolkit.root / "include/cuda_runtime.h") || toolkit.include_folder.empty();
  return root_is_whole ? toolkit.root : toolkit.include_folder.parent_path();
}

bool has_fresh_option(const std::string& cmake, const Environment& environment) {
  static const Pattern version(R"(version (\d+\.\d+))");
  const auto text = output_of({cmake, "--version"}, environment);
  const auto match = version.find(text);
  return match && Version::parse((*match)[1]) >= Version{3, 24};
}

}  // namespace

CMakeAdapter::CMakeAdapter(const Project& project)
    : Adapter(project),
      has_cuda_language_(mentions(Pattern(R"((?im)^\s*(?:project|enable_language)\s*\([^)]*\bCUDA\b)"))),
      uses_find_cuda_(mentions(Pattern(R"((?im)^\s*find_package\s*\(\s*CUDA[\s)])"))) {}

void CMakeAdapter::add_configure_step(Recipe& recipe) const {
  const auto& cache = project().old_cache;
  if (cache.entries().empty()) return;
  if (std::ranges::none_of(recipe.line().steps(), is_cmake_configure)) {
    const auto relative = [&](const Path& path) { return path.lexically_relative(recipe.folder()).string(); };
    const bool is_on_path =
        find_program("cmake", recipe.environment()) || !is_program(cache.value("CMAKE_COMMAND"));
    Strings words{is_on_path ? "cmake" : cache.value("CMAKE_COMMAND"), "-S",
                  relative(project().source_folder), "-B", relative(project().build_folder)};
    if (const auto generator = cache.value("CMAKE_GENERATOR");
        generator != "Unix Makefiles" || !recipe.variable("CMAKE_GENERATOR").empty())
      append(words, {"-G", generator});
    recipe.line().add_first_step(words);
  }
  auto definitions = definitions_in(recipe);
  for (const auto& entry : options_worth_keeping(project(), switches())) {
    if (!definitions.get(entry.name)) definitions.set(entry.name, entry.value);
  }
}

std::string CMakeAdapter::switch_value(const Recipe& recipe, const Switch& which) const {
  auto copy = recipe;
  return definitions_in(copy).get(which.name).value_or(which.value);
}

std::string CMakeAdapter::stale_state_advice(std::string_view added, bool compiled_before) const {
  static const Pattern read_only_once(R"(_COMPILER=|TOOLKIT_ROOT_DIR=|\bPATH=|CXXFLAGS=)");
  if (!is_configured_folder(project().build_folder)) return "";
  const auto cache =
      shell_quote((project().build_folder / "CMakeCache.txt").lexically_relative(project().folder).native());
  if (contains(added, "--fresh")) {
    return format(
        "{} is stale: CMake would keep the old compiler. --fresh discards it, and the line sets your options "
        "again.",
        cache);
  }
  if (read_only_once.found_in(added)) {
    return format(
        "{} is stale: CMake would keep the old settings. Delete it first; the line sets your options again.",
        cache);
  }
  if (contains(added, "NVCC_APPEND_FLAGS=")) return Adapter::stale_state_advice(added, compiled_before);
  return contains(added, "-D")
             ? format("The -D options replace those in {}, and stay there for later builds.", cache)
             : "";
}

void CMakeAdapter::start_afresh(Recipe& recipe) const {
  const auto& steps = recipe.line().steps();
  const auto step = std::ranges::find_if(steps, is_cmake_configure);
  // Without a source folder on the line, CMake needs the cache to find it.
  const bool names_source = step != steps.end() && (step->value_of("-S") || step->value_of("-H") ||
                                                    project().old_cache.entries().empty() ||
                                                    contains(join(step->arguments(), " "), ".."));
  if (names_source && !has(step->arguments(), "--fresh") &&
      has_fresh_option(step->words.front().value, recipe.environment())) {
    recipe.line().add_arguments(step - steps.begin(), {"--fresh"});
  }
}

Routes CMakeAdapter::routes_for(const TargetEdit& change) const {
  static const Pattern yields(
      R"(NOT\s+(?:DEFINED\s+)?CMAKE_CUDA_ARCHITECTURES|CMAKE_CUDA_ARCHITECTURES[^)]*\bCACHE\b)");
  static const Pattern pins(
      R"((?m)^[^#\n]*(?:set\s*\(\s*CMAKE_CUDA_ARCHITECTURES|\bCUDA_ARCHITECTURES\b|compute_\$?\w|sm_\$?\w))");
  auto general = Adapter::routes_for(change);
  if (!has_cuda_language_) return general;
  const Routes own{defining("CMAKE_CUDA_ARCHITECTURES", cmake_architecture_list(change))};
  if (!mentions(pins) || mentions(yields)) return own + general;
  // Where the files pin a list, they would override the option.
  return general + own;
}

Routes CMakeAdapter::routes_for(const UseToolkit& change) const {
  const TextChange reroot = [=](const std::string& text) { return reroot_toolkit_paths(text, change); };
  const Route by_options = [=, this](Recipe& recipe) {
    recipe.line().rewrite_words(reroot);
    auto definitions = definitions_in(recipe);
    const auto home = find_cuda_root(change.toolkit);
    const bool uses_nvcc = project().cuda_driver().wraps_host_compiler();
    if (uses_nvcc && (has_cuda_language_ || definitions.get("CMAKE_CUDA_COMPILER")))
      definitions.set("CMAKE_CUDA_COMPILER", change.toolkit.nvcc);
    if (uses_find_cuda_) definitions.set("CUDA_TOOLKIT_ROOT_DIR", home);
    // There nvcc is a link that does not work. FindCUDA discards the option of this name, but reads the
    // variable.
    if (uses_find_cuda_ && home != change.toolkit.root)
      recipe.set_variable("CUDA_NVCC_EXECUTABLE", change.toolkit.nvcc);
    if (!uses_nvcc || (!has_cuda_language_ && !uses_find_cuda_))
      definitions.set("CUDAToolkit_ROOT", change.toolkit.root);
    start_afresh(recipe);
    return true;
  };
  const Route pinned = [=, this](Recipe& recipe) { return patch_near(recipe, reroot) && by_options(recipe); };
  const Route with_environment = [=, this](Recipe& recipe) {
    patch_all(recipe, reroot);
    select_toolkit(recipe, change);
    return by_options(recipe);
  };
  static const Pattern pins(
      R"((?im)^\s*set\s*\(\s*(?:CMAKE_CUDA_COMPILER|CUDA_TOOLKIT_ROOT_DIR)\s+"?/[^\s)]*\s*\))");
  return mentions(pins) ? Routes{pinned, by_options, with_environment}
                        : Routes{by_options, pinned, with_environment};
}

Routes CMakeAdapter::routes_for(const UseHostCompiler& change) const {
  const Route by_options = [=, this](Recipe& recipe) {
    auto definitions = definitions_in(recipe);
    const auto& compiler = change.compiler;
    if (has_cuda_language_)
      definitions.set(
          project().cuda_driver().wraps_host_compiler() ? "CMAKE_CUDA_HOST_COMPILER" : "CMAKE_CUDA_COMPILER",
          compiler.cxx);
    if (uses_find_cuda_) definitions.set("CUDA_HOST_COMPILER", compiler.cxx);
    if (change.for_all_sources) definitions.set("CMAKE_CXX_COMPILER", compiler.cxx);
    if (change.for_all_sources && !compiler.cc.empty()) definitions.set("CMAKE_C_COMPILER", compiler.cc);
    // CUDAHOSTCXX outranks the option.
    if (!recipe.variable("CUDAHOSTCXX").empty()) recipe.set_variable("CUDAHOSTCXX", compiler.cxx);
    start_afresh(recipe);
    return true;
  };
  return Routes{by_options} + Adapter::routes_for(change);
}

Routes CMakeAdapter::routes_for(const SetStandard& change) const {
  static const Pattern pins(R"((?m)^[^#\n]*(?:(?:CUDA|CXX)_STANDARD\s+"?\d|std=(?:c|gnu)\+\+))");
  const Routes own{
      defining(change.in_cuda ? "CMAKE_CUDA_STANDARD" : "CMAKE_CXX_STANDARD", std::to_string(change.year))};
  auto general = Adapter::routes_for(change);
  if (change.in_cuda && !has_cuda_language_) return general;
  return mentions(pins) ? general + own : own + general;
}

Routes CMakeAdapter::routes_for(const AddCudaFlags& change) const {
  // Our value would be overwritten, or would displace the project's own default.
  static const Pattern sets_flags(
      R"re((?i)set\s*\(\s*CMAKE_CUDA_FLAGS\s[^$)]*\)|NOT\s+(?:DEFINED\s+)?CMAKE_CUDA_FLAGS\b|"CMAKE_CUDA_FLAGS")re");
  const Route by_option = [=](Recipe& recipe) {
    return definitions_in(recipe).append("CMAKE_CUDA_FLAGS", change.flags, recipe.variable("CUDAFLAGS"));
  };
  return (has_cuda_language_ && !mentions(sets_flags) ? Routes{by_option} : Routes()) +
         Adapter::routes_for(change);
}

Routes CMakeAdapter::routes_for(const LinkDeviceCode& change) const {
  const auto separable =
      defining(has_cuda_language_ ? "CMAKE_CUDA_SEPARABLE_COMPILATION" : "CUDA_SEPARABLE_COMPILATION", "ON");
  const auto resolving = defining("CMAKE_CUDA_RESOLVE_DEVICE_SYMBOLS", "ON");
  return {change.link_step_only ? resolving : separable,
          [=](Recipe& recipe) { return separable(recipe) && resolving(recipe); }};
}

Routes CMakeAdapter::routes_for(const UseLibrary& change) const {
  const auto& place = change.place;
  const Route by_prefix = [=](Recipe& recipe) {
    auto definitions = definitions_in(recipe);
    const auto old = definitions.get("CMAKE_PREFIX_PATH");
    return definitions.set("CMAKE_PREFIX_PATH", place.prefix.string() + (old ? ";" + *old : ""));
  };
  // Naming the files settles a search that wants a static library, or an unversioned name that is not there.
  const Route by_results = [=](Recipe& recipe) {
    return !change.unset_variables.empty() &&
           std::ranges::all_of(change.unset_variables, [&](const std::string& name) {
             const auto found = contains(upper(name), "INC") ? place.include_folder : place.file;
             return !found.empty() && definitions_in(recipe).set(name, found);
           });
  };
  const Route by_linking = [=, this](Recipe& recipe) {
    auto definitions = definitions_in(recipe);
    return definitions.append("CMAKE_CXX_STANDARD_LIBRARIES",
                              {place.file.empty() ? "-l" + change.link_name : place.file.string()}, "") &&
           (!has_cuda_language_ ||
            definitions.append("CMAKE_CUDA_STANDARD_LIBRARIES",
                               {place.file.empty() ? "-l" + change.link_name : place.file.string()}, ""));
  };
  if (!change.link_name.empty()) return {by_linking};
  return (change.at_configure ? Routes{by_results, by_prefix} : Routes()) + Adapter::routes_for(change);
}

Routes CMakeAdapter::routes_for(const SetRunPath& change) const {
  return Routes{defining("CMAKE_BUILD_RPATH", join({change.folders.begin(), change.folders.end()}, ";"))} +
         Adapter::routes_for(change);
}

Routes CMakeAdapter::routes_for(const AddHostFlags& change) const {
  const Route by_option = [=](Recipe& recipe) {
    return definitions_in(recipe).append(change.is_for_c ? "CMAKE_C_FLAGS" : "CMAKE_CXX_FLAGS", change.flags,
                                         recipe.variable(change.variable()));
  };
  return Routes{by_option} + Adapter::routes_for(change);
}

Routes CMakeAdapter::routes_for(const SetSwitch& change) const {
  return {defining(change.name, change.value)};
}

}  // namespace warpmend
