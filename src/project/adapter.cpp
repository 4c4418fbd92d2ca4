#include "project/adapter.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "compiler/device_targets.hpp"
#include "os/process.hpp"
#include "project/arch_text.hpp"
#include "project/cmake/cmake_adapter.hpp"
#include "project/flag_text.hpp"
#include "project/make/make_adapter.hpp"
#include "project/meson/meson_adapter.hpp"
#include "project/python/python_adapter.hpp"
#include "toolchain/compiler_variable.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

bool patch_files(Recipe& recipe, const Paths& files, const TextChange& change) {
  bool changed = false;
  for (const auto& file : files) changed = recipe.edit(file, change) || changed;
  return changed;
}

}  // namespace

Route setting_variable(const std::string& name, const std::string& value) {
  return [=](Recipe& recipe) {
    recipe.set_variable(name, value);
    return true;
  };
}

Routes operator+(Routes first, const Routes& second) {
  append(first, second);
  return first;
}

std::unique_ptr<Adapter> Adapter::for_project(const Project& project) {
  switch (project.system) {
    case BuildSystem::cmake: return std::make_unique<CMakeAdapter>(project);
    case BuildSystem::meson: return std::make_unique<MesonAdapter>(project);
    case BuildSystem::make: return std::make_unique<MakeAdapter>(project);
    case BuildSystem::python: return std::make_unique<PythonAdapter>(project);
    case BuildSystem::script: break;
  }
  return std::make_unique<Adapter>(project);
}

Adapter::Adapter(const Project& project) : project_(project) {
  for (const auto& file : project.build_files) build_texts_.push_back(read_start(file, mebibyte));
  // Twice, because a switch may be tested in a file that is read before the one that declares it.
  for (int pass = 0; pass < 2; ++pass) {
    for (auto& known : switches_) known.guarded_text.clear();
    for (std::size_t i = 0; i < build_texts_.size(); ++i)
      find_switches(project.build_files[i], build_texts_[i], switches_);
  }
}

Routes Adapter::routes(const Change& change) const {
  auto routes = std::visit([this](const auto& one) { return this->routes_for(one); }, change);
  const auto* toolkit = std::get_if<UseToolkit>(&change);
  const auto flags = toolkit ? project_.cuda_driver().toolkit_flags(toolkit->toolkit.place()) : Strings();
  if (flags.empty()) return routes;
  // A compiler that is no part of a toolkit must be told of it too.
  Routes both;
  for (const auto& telling : routes_for(AddCudaFlags{flags})) {
    for (const auto& route : routes)
      both.emplace_back([=](Recipe& recipe) { return route(recipe) && telling(recipe); });
  }
  return both;
}

bool Adapter::mentions(const Pattern& pattern) const {
  return std::ranges::any_of(build_texts_, [&](const auto& text) { return pattern.found_in(text); });
}

Strings Adapter::find_all(const Pattern& pattern) const {
  Strings found;
  for (const auto& text : build_texts_) {
    for (const auto& match : pattern.find_all(text)) add_unique(found, match[1]);
  }
  return found;
}

std::string Adapter::switch_value(const Recipe& recipe, const Switch& which) const {
  const auto set = recipe.variable(which.name);
  return set.empty() ? which.value : set;
}

std::string Adapter::stale_state_advice(std::string_view /*added*/, bool compiled_before) const {
  return compiled_before ? "Objects from earlier builds were compiled without this change: clean them first."
                         : "";
}

bool Adapter::patch_near(Recipe& recipe, const TextChange& change) const {
  return patch_files(recipe, project_.near_build_files, change);
}

bool Adapter::patch_all(Recipe& recipe, const TextChange& change) const {
  return patch_files(recipe, project_.build_files, change);
}

bool Adapter::rewrite_settings(Recipe& recipe, const TextChange& change) const {
  static const Pattern holds_settings(
      R"(.*FLAGS|CUDAARCHS|NVCC|CUDACXX|CPATH|C(?:PLUS)?_INCLUDE_PATH|LIBRARY_PATH)");
  bool changed = false;
  for (const auto& [name, unused] : project_.environment.variables()) {
    if (!holds_settings.matches_whole(name) && !is_architecture_name(name)) continue;
    const auto entry = name + "=" + recipe.variable(name);
    const auto rewritten = change(entry);
    if (rewritten == entry || !rewritten.starts_with(name + "=")) continue;
    recipe.set_variable(name, rewritten.substr(name.size() + 1));
    changed = true;
  }
  // An option and its value may be two words of a compiler's own command, so that is rewritten as text.
  auto& line = recipe.line();
  const bool calls_compiler = project_.system == BuildSystem::script;
  if (const auto text = change(line.text()); calls_compiler && text != line.text()) {
    line = ShellLine(text);
    changed = true;
  }
  return line.rewrite_words(change) || changed;
}

Routes Adapter::rewriting_routes(const TextChange& in_settings, const TextChange& in_files) const {
  return {
      [=, this](Recipe& recipe) { return rewrite_settings(recipe, in_settings); },
      [=, this](Recipe& recipe) { return patch_near(recipe, in_files); },
      [=, this](Recipe& recipe) {
        rewrite_settings(recipe, in_settings);
        return patch_all(recipe, in_files);
      },
  };
}

void Adapter::select_toolkit(Recipe& recipe, const UseToolkit& change) const {
  const auto& toolkit = change.toolkit;
  const auto reroot = [&](const std::string& text) { return reroot_toolkit_paths(text, change); };
  recipe.line().rewrite_words(reroot);
  const auto on_path = find_program("nvcc", recipe.environment());
  if (project_.cuda_driver().wraps_host_compiler() && (!on_path || real_path(*on_path) != toolkit.nvcc))
    recipe.prepend_folder("PATH", toolkit.nvcc.parent_path());
  for (const std::string name :
       {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDA_DIR", "CUDAToolkit_ROOT", "CUDACXX", "NVCC"}) {
    const bool is_compiler = name == "CUDACXX" || name == "NVCC";
    if (is_compiler && !project_.cuda_driver().wraps_host_compiler()) continue;
    const auto wanted = is_compiler ? toolkit.nvcc : toolkit.root;
    const bool is_read = !is_compiler && mentions(Pattern("\\b" + name + "\\b"));
    const CompilerVariable old(recipe.variable(name));
    if ((is_read || !old.name.empty()) && real_path(old.name) != wanted)
      recipe.set_variable(name, wanted.string() + (is_compiler ? old.options : ""));
  }
  for (const auto* name : {"CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH", "LIBRARY_PATH"}) {
    // The user's own folders stay, behind the new toolkit's.
    for (const auto& folder : split(recipe.variable(name), ":")) {
      if (const auto moved = reroot(folder); moved != folder && is_folder(moved))
        recipe.prepend_folder(name, moved);
    }
  }
}

bool Adapter::variable_carries(const Recipe& recipe, const Strings& flags) const {
  const auto& driver = project_.cuda_driver();
  if (contains(join(flags, ""), " ") || !driver.flags_in_variable(flags, recipe.environment())) return false;
  if (!driver.wraps_host_compiler()) return true;
  auto environment = recipe.environment();
  const auto nvcc = find_program("nvcc", environment);
  if (!nvcc) return true;
  // The search asks again for each plan.
  static std::mutex mutex;
  static std::map<Path, bool> answers;
  const std::scoped_lock lock(mutex);
  const auto [answer, is_new] = answers.try_emplace(*nvcc);
  environment.set("NVCC_APPEND_FLAGS", "--version");
  if (is_new) answer->second = !output_of({*nvcc}, environment).empty();
  return answer->second;
}

bool Adapter::add_cuda_flags(Recipe& recipe, const Strings& flags) const {
  const auto& driver = project_.cuda_driver();
  const auto steps = recipe.line().steps();
  const auto calls_it = [&](const ShellStep& step) {
    return CompilerDriver::of(Path(step.program())).kind() == driver.kind();
  };
  const auto may_hide_it = [&](const ShellStep& step) {
    return !calls_it(step) &&
           !has(Strings{"cd", "mkdir", "rm", "echo", "ar", "g++", "gcc", "c++", "cc"}, step.program());
  };
  if (std::ranges::any_of(steps, may_hide_it)) {
    if (!variable_carries(recipe, flags)) return false;
    const auto [name, words] = *driver.flags_in_variable(flags, recipe.environment());
    recipe.append_flags(name, words);
    return true;
  }
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (calls_it(steps[i])) recipe.line().add_arguments(i, flags);
  }
  return true;
}

std::string retarget_setting(const std::string& text, const TargetEdit& change) {
  static const Pattern setting(R"(^((?:-D)?(\w+)(?::\w+)?=)([^=]*)$)");
  const auto match = setting.find(text);
  if (!match || !is_architecture_name((*match)[2]) || contains((*match)[3], "_"))
    return retarget_flags(text, change);
  return std::string((*match)[1]) + retarget_list((*match)[3], change);
}

void expose_library(Recipe& recipe, const LibraryPlace& place) {
  if (!place.include_folder.empty() && place.prefix != "/usr")
    recipe.prepend_folder("CPATH", place.include_folder);
  if (place.file.empty() || place.prefix == "/usr") return;
  const auto folder = place.file.parent_path();
  recipe.prepend_folder("LIBRARY_PATH", folder);
  // So that the program finds it when it runs. A stub must never be found then.
  if (place.file.extension() != ".a" && folder.filename() != "stubs")
    recipe.prepend_folder("LD_RUN_PATH", folder);
}

}  // namespace warpmend
