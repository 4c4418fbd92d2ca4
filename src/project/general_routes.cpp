// The routes that work under any build system, or none.
#include <algorithm>

#include "edit/include_text.hpp"
#include "project/adapter.hpp"
#include "project/arch_text.hpp"
#include "project/flag_text.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

Route adding_cxx_flags(const Strings& flags) {
  return [=](Recipe& recipe) {
    recipe.append_flags("CXXFLAGS", flags);
    return true;
  };
}

bool takes_job_count(const ShellStep& step) {
  return is_make(step) || step.program() == "ninja" || step.value_of("--build") ||
         (step.program() == "meson" && has(step.arguments(), "compile"));
}

/// Removes one job option of a step, if it has any left.
bool remove_job_option(ShellLine& line, std::size_t step) {
  static const Pattern option(R"((?:-j|--jobs=?|--parallel=?)(.*))");
  const auto words = line.steps()[step].words;
  const auto found =
      std::ranges::find_if(words, [](const ShellWord& word) { return option.matches_whole(word.value); });
  if (found == words.end()) return false;
  const auto next = found + 1;
  const bool count_follows = (*option.find(found->value))[1].empty() && next != words.end() &&
                             (parse_int(next->value) || !next->literal);
  if (count_follows) line.replace(*next, "");
  line.replace(*found, "");
  return true;
}

bool limit_jobs_in_line(ShellLine& line, int jobs) {
  bool changed = false;
  for (std::size_t i = 0; i < line.steps().size(); ++i) {
    if (!takes_job_count(line.steps()[i])) continue;
    while (remove_job_option(line, i)) {
    }
    line.add_arguments(i, {format("-j{}", jobs)});
    changed = true;
  }
  return changed;
}

}  // namespace

Routes Adapter::adding_cuda_flags(const Strings& flags) const {
  if (flags.empty()) return {};
  const Route from_outside = [=, this](Recipe& recipe) { return add_cuda_flags(recipe, flags); };
  // Nothing from outside reaches a compiler that is started with an environment of its own.
  const Route by_patch = [=, this](Recipe& recipe) {
    const auto extend = [&](const std::string& text) {
      return extend_cuda_commands(text, project_.cuda_compiler, flags);
    };
    // Clang's variable also reaches plain C++, where a warning of unused options may be an error.
    const bool may_not_do = mentions(Pattern(R"(\benv +-i\b|NVCC_APPEND_FLAGS)")) ||
                            !project_.cuda_driver().wraps_host_compiler();
    return (may_not_do || !variable_carries(recipe, flags)) && patch_near(recipe, extend);
  };
  return {from_outside, by_patch};
}

Routes Adapter::routes_for(const TargetEdit& change) const {
  const Route through_variable = [=, this](Recipe& recipe) {
    return std::ranges::any_of(switches_, [&](const Switch& each) {
      const auto old = switch_value(recipe, each);
      const auto value = old.empty() && !each.description.empty()
                             ? join(mapped(change.archs(), &Arch::digits), ";")
                             : retarget_setting(each.name + "=" + old, change).substr(each.name.size() + 1);
      return is_architecture_name(each.name) && value != old &&
             routes_for(SetSwitch{each.name, value}).front()(recipe);
    });
  };
  const auto rewriting =
      rewriting_routes([=](const std::string& text) { return retarget_setting(text, change); },
                       [=](const std::string& text) { return retarget_file(text, change); });
  const auto appending = adding_cuda_flags(project().cuda_driver().appended_target_flags(change));
  // A configure script that works the targets out may let the user give them instead.
  const Route instead_of_default = [=, this](Recipe& recipe) {
    static const Pattern unless_given(
        R"re(test (?:"x\$|x"\$|-z "\$)\{?((?:CUDA|NVCC)_?\w*(?:FLAGS|GENCODE))\}?"(?s:.{0,400}?)gencode)re");
    return std::ranges::any_of(build_texts_, [&](const std::string& text) {
      const auto match = unless_given.find(text);
      return match &&
             setting_variable(
                 std::string((*match)[1]),
                 join(gencode_flags(change.added.empty() ? change.code() : change.added), " "))(recipe);
    });
  };
  const Routes replacing = Routes{rewriting.front(), through_variable, instead_of_default} +
                           Routes(rewriting.begin() + 1, rewriting.end());
  const bool nothing_to_replace = change.from_default || (change.removed.empty() && !change.from_indirect);
  return nothing_to_replace ? appending : replacing + appending;
}

Routes Adapter::routes_for(const UseToolkit& change) const {
  const TextChange reroot = [=](const std::string& text) { return reroot_toolkit_paths(text, change); };
  const Route by_environment = [=, this](Recipe& recipe) {
    select_toolkit(recipe, change);
    return true;
  };
  return {by_environment,
          [=, this](Recipe& recipe) { return patch_near(recipe, reroot) && by_environment(recipe); },
          [=, this](Recipe& recipe) { return patch_all(recipe, reroot) && by_environment(recipe); }};
}

Routes Adapter::routes_for(const UseHostCompiler& change) const {
  const auto& compiler = change.compiler;
  const Route for_other_sources = [=](Recipe& recipe) {
    if (!change.for_all_sources) return true;
    recipe.set_variable("CXX", compiler.cxx);
    if (!compiler.cc.empty()) recipe.set_variable("CC", compiler.cc);
    return true;
  };
  if (!change.behind_nvcc) return {for_other_sources};
  return mapped(adding_cuda_flags(nvcc_driver().host_flags(compiler.cxx)),
                [=](const Route& for_nvcc) -> Route {
                  return [=](Recipe& recipe) { return for_nvcc(recipe) && for_other_sources(recipe); };
                });
}

Routes Adapter::routes_for(const AddIncludes& change) const {
  const Route patching = [=, this](Recipe& recipe) {
    return std::ranges::all_of(change.includes, [&](const AddIncludes::Include& include) {
      return project_.owns(include.file) &&
             recipe.edit(include.file, [&](const auto& text) { return add_include(text, include.header); });
    });
  };
  // For files that are generated or belong to others. nvcc forces these on C files too, hence the C names.
  Strings forced;
  for (const auto& include : change.includes) add_unique(forced, c_header_for(include.header));
  Strings flags;
  for (const auto& header : forced) append(flags, {"-include", header});
  return Routes{patching} + (change.in_cuda ? adding_cuda_flags(flags) : Routes{adding_cxx_flags(flags)});
}

Routes Adapter::routes_for(const SetStandard& change) const {
  const TextChange rewrite = [=](const std::string& text) { return set_standard(text, change); };
  const Strings flag{format("-std=c++{}", change.year)};

  return rewriting_routes(rewrite, rewrite) +
         (change.in_cuda ? adding_cuda_flags(flag) : Routes{adding_cxx_flags(flag)});
}

Routes Adapter::routes_for(const AddCudaFlags& change) const { return adding_cuda_flags(change.flags); }

Routes Adapter::routes_for(const ReplaceFlag& change) const {
  const TextChange rewrite = [=](const std::string& text) { return replace_flag(text, change); };
  return rewriting_routes(rewrite, rewrite);
}

Routes Adapter::routes_for(const LinkDeviceCode& change) const {
  if (!change.link_step_only)
    return adding_cuda_flags(project_.cuda_driver().from_nvcc({"-rdc=true"}, true).value_or(Strings()));
  const TextChange rewrite = [](const std::string& text) { return link_with_nvcc(text); };
  return rewriting_routes(rewrite, rewrite);
}

Routes Adapter::routes_for(const UseLibrary& change) const {
  const Route exposing = [=](Recipe& recipe) {
    expose_library(recipe, change.place);
    return true;
  };
  if (change.link_name.empty()) return {exposing};
  const Strings flags{"-l" + change.link_name};
  const TextChange extend = [=](const std::string& text) { return extend_host_links(text, flags); };
  const Route by_autoconf = [=, this](Recipe& recipe) {
    recipe.append_flags("LIBS", flags);
    return mentions(Pattern("Generated by GNU Autoconf"));
  };
  const auto linking = change.linked_by_nvcc ? adding_cuda_flags(flags)
                                             : Routes{by_autoconf} + rewriting_routes(extend, extend);
  return mapped(linking, [=](const Route& link) -> Route {
    return [=](Recipe& recipe) { return link(recipe) && exposing(recipe); };
  });
}

Routes Adapter::routes_for(const SetRunPath& change) const {
  const auto folders = change.path();
  const Route by_variable = [=](Recipe& recipe) {
    recipe.prepend_folder("LD_RUN_PATH", folders);
    return !change.has_run_path;
  };
  if (change.linked_by_nvcc) return Routes{by_variable} + adding_cuda_flags({"-Xlinker=-rpath=" + folders});
  const Strings flags{"-Wl,-rpath," + folders};
  const Route by_linker_flags = [=, this](Recipe& recipe) {
    recipe.append_flags("LDFLAGS", flags);
    return project_.system != BuildSystem::make || mentions(Pattern("LDFLAGS"));
  };
  const TextChange extend = [=](const std::string& text) { return extend_host_links(text, flags); };
  // For a link whose compiler has a name that says nothing.
  const TextChange beside_library = [=](const std::string& text) { return add_run_path(text, change); };
  return Routes{by_variable, by_linker_flags} + rewriting_routes(extend, extend) +
         rewriting_routes(beside_library, beside_library);
}

Routes Adapter::routes_for(const LimitJobs& change) const {
  const auto jobs = std::to_string(change.jobs);
  const Route by_environment = [=](Recipe& recipe) {
    recipe.set_variable("MAX_JOBS", jobs);
    recipe.set_variable("CMAKE_BUILD_PARALLEL_LEVEL", jobs);
    recipe.append_flags("MAKEFLAGS", {"-j" + jobs});
    return true;
  };
  const TextChange rewrite = [=](const std::string& text) {
    static const Pattern option(
        R"re((\s)(?:-j|--parallel)(?: ?"?(?:\d+|\$\([^)]*\)|\$\{?\w+\}?|`[^`]*`)"?|(\s|$)))re");
    return option.replace(text,
                          [&](const Match& match) { return format("{}-j{}{}", match[1], jobs, match[2]); });
  };
  return {[=](Recipe& recipe) { return limit_jobs_in_line(recipe.line(), change.jobs); }, by_environment,
          [=, this](Recipe& recipe) { return patch_near(recipe, rewrite); }};
}

Routes Adapter::routes_for(const SetVariable& change) {
  return {setting_variable(change.name, change.value)};
}

Routes Adapter::routes_for(const EditSources& change) {
  return {[=](Recipe& recipe) { return recipe.add_edits(change.edits); }};
}

Routes Adapter::routes_for(const AddHostFlags& change) const {
  const Route by_environment = [=](Recipe& recipe) {
    recipe.append_flags(change.variable(), change.flags);
    return true;
  };
  const TextChange extend = [=](const std::string& text) { return extend_host_compiles(text, change); };
  return Routes{by_environment} + rewriting_routes(extend, extend);
}

Routes Adapter::routes_for(const RenamePackage& change) const {
  const TextChange rename = [=](const std::string& text) { return rename_package(text, change); };
  return rewriting_routes(rename, rename);
}

Routes Adapter::routes_for(const AddPipOption& change) {
  return {[=](Recipe& recipe) {
    for (std::size_t i = 0; i < recipe.line().steps().size(); ++i) {
      const auto words = recipe.line().steps()[i].arguments();
      if ((has(words, "install") || has(words, "wheel")) && !has(words, "setup.py") &&
          !has(words, change.option) && is_python_build(recipe.line().steps()[i]))
        recipe.line().add_arguments(i, {change.option});
    }
    return true;
  }};
}

Routes Adapter::routes_for(const SetSwitch& change) const {
  // A script that runs CMake or Make itself may let nothing through, so the default is changed where it is
  // set.
  const TextChange new_default = [=](const std::string& text) {
    const Pattern setting(
        format(R"re((?m)((?:-D|^[ ]*|make +){0}[ \t]*[:?]?=[ \t]*|option\({0}\s+"[^"]*"\s+)[\w.]+)re",
               Pattern::escape(change.name)));
    return setting.replace(text, [&](const Match& match) { return std::string(match[1]) + change.value; });
  };
  return {setting_variable(change.name, change.value),
          [=, this](Recipe& recipe) { return patch_all(recipe, new_default); }};
}

}  // namespace warpmend
