#include "project/meson/meson_adapter.hpp"

#include <algorithm>

#include "project/definitions.hpp"
#include "util/format.hpp"
#include "util/shell_quote.hpp"

namespace warpmend {
namespace {

Definitions meson_definitions_in(Recipe& recipe) { return {recipe.line(), is_meson_setup}; }

Route adding_cuda_arguments(const Strings& flags) {
  return [=](Recipe& recipe) {
    return !flags.empty() &&
           meson_definitions_in(recipe).append("cuda_args", flags, recipe.variable("CUFLAGS"));
  };
}

}  // namespace

void MesonAdapter::add_configure_step(Recipe& recipe) const {
  static const Pattern option(R"((?m)^([\w:.-]+) = (.*)$)");
  const std::string_view recorded = project().old_meson_options;
  if (recorded.empty()) return;
  if (std::ranges::none_of(recipe.line().steps(), is_meson_setup)) {
    const auto relative = [&](const Path& path) { return path.lexically_relative(recipe.folder()).string(); };
    recipe.line().add_first_step(
        {"meson", "setup", relative(project().build_folder), relative(project().source_folder)});
  }
  auto definitions = meson_definitions_in(recipe);
  for (const auto& match : option.find_all(recorded.substr(0, recorded.find("[properties]")))) {
    const std::string name(match[1]);
    if (!definitions.get(name) && !contains(recipe.line().text(), "--" + name))
      definitions.set(name, std::string(match[2]));
  }
}

std::string MesonAdapter::switch_value(const Recipe& recipe, const Switch& which) const {
  auto copy = recipe;
  return meson_definitions_in(copy).get(which.name).value_or(which.value);
}

std::string MesonAdapter::stale_state_advice(std::string_view added, bool /*compiled_before*/) const {
  if (!is_file(project().build_folder / "build.ninja") || added.empty()) return "";
  return format(
      "Meson keeps the old settings in {}: empty that folder first; the line sets your options again.",
      shell_quote(project().build_folder.lexically_relative(project().folder).native()));
}

Routes MesonAdapter::routes_for(const TargetEdit& change) const {
  const Routes own{adding_cuda_arguments(project().cuda_driver().appended_target_flags(change))};
  return (change.from_default ? own : Routes()) + Adapter::routes_for(change);
}

Routes MesonAdapter::routes_for(const SetStandard& change) const {
  const Route by_option = [=](Recipe& recipe) {
    return meson_definitions_in(recipe).set(change.in_cuda ? "cuda_std" : "cpp_std",
                                            format("c++{}", change.year));
  };
  return Routes{by_option} + Adapter::routes_for(change);
}

Routes MesonAdapter::routes_for(const AddCudaFlags& change) const {
  return Routes{adding_cuda_arguments(change.flags)} + Adapter::routes_for(change);
}

Routes MesonAdapter::routes_for(const SetSwitch& change) const {
  return {[=](Recipe& recipe) { return meson_definitions_in(recipe).set(change.name, change.value); }};
}

}  // namespace warpmend
