#include "commands/matrix/planning.hpp"

#include <algorithm>
#include <functional>

#include "commands/matrix/modules.hpp"
#include "commands/matrix/toolchain_axis.hpp"
#include "commands/matrix/workarounds.hpp"
#include "toolchain/data_folders.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

constexpr double most_cells = 20'000;
constexpr int runs_for_workarounds = 10;

struct AxisPoint {
  AxisValue shown;
  std::function<void(TrialPlan&)> apply;
};
using Axis = std::vector<AxisPoint>;

Axis arch_axis(const ProjectSettings& settings, const Catalog& catalog) {
  Axis axis;
  for (const auto& text : settings.list("archs")) {
    const auto written = Arch::parse(text);
    const auto arch = written && written->suffix != 0 ? *written : catalog.gpu_arch(text);
    if (!arch) settings.complain("archs", arch.error().message);
    axis.push_back({{"arch", arch.value_or(Arch()).sm()}, [arch](TrialPlan& plan) {
                      plan.overrides.usual.arch = arch->sm();
                      plan.variables.emplace_back("WARPMEND_ARCH", arch->sm());
                      plan.variables.emplace_back("CUDAARCHS", arch->digits());
                    }});
  }
  return axis;
}

Axis flag_axis(const ProjectSettings& settings) {
  return mapped(settings.list("flags"), [&](const std::string& text) {
    if (!trim(text).empty() && !trim(text).starts_with('-'))
      settings.complain("flags", format("\"{}\" does not start with a flag", text));
    return AxisPoint{{"flags", text}, [flags = split_arguments(text)](TrialPlan& plan) {
                       append(plan.overrides.usual.flags, flags);
                     }};
  });
}

Axis patch_axis(const ProjectSettings& settings, const Environment& environment) {
  return mapped(settings.list("patches"), [&](const std::string& name) {
    std::vector<PatchStep> steps;
    if (!name.empty()) {
      const auto step =
          fit_patch(absolute_from(settings.folder(), name), settings.folder(), false, environment);
      if (step) steps.push_back(*step);
      if (!step) settings.complain("patches", step.error().message);
    }
    return AxisPoint{{"patch", name}, [steps](TrialPlan& plan) { append(plan.patches, steps); }};
  });
}

std::vector<Axis> option_axes(const ProjectSettings& settings) {
  static const Pattern form(R"((?s)^([A-Za-z_]\w*)=(.*))");
  std::vector<Axis> axes;
  for (const auto& text : settings.list("options")) {
    const auto match = form.find(text);
    if (!match) {
      settings.complain("options",
                        format("\"{}\" is not NAME=value, with a name that a shell variable may have", text));
      continue;
    }
    const AxisValue option{std::string((*match)[1]), std::string((*match)[2]), true};
    auto axis =
        std::ranges::find(axes, option.axis, [](const Axis& each) { return each.front().shown.axis; });
    if (axis == axes.end()) axis = axes.emplace(axis);
    axis->push_back(
        {option, [option](TrialPlan& plan) { plan.variables.emplace_back(option.axis, option.value); }});
  }
  return axes;
}

class Planner {
 public:
  Planner(const ProjectSettings& settings, const Catalog& catalog, const Environment& environment,
          const Path& store)
      : matrix_{.commands = settings.commands(), .workarounds = settings.list("workarounds")},
        force_(settings.flag("force")),
        runs_(settings.count("runs", matrix_.workarounds.empty() ? 1 : runs_for_workarounds, most_test_runs)),
        axes_{arch_axis(settings, catalog), flag_axis(settings), patch_axis(settings, environment)} {
    append(axes_, option_axes(settings));
    std::erase_if(axes_, [](const Axis& axis) { return axis.empty(); });
    for (const auto& text : matrix_.workarounds) {
      const auto workaround = Workaround::read(text, settings.folder(), store, environment);
      if (workaround) workarounds_.push_back(*workaround);
      if (!workaround) settings.complain("workarounds", workaround.error().message);
    }
  }

  double cells_for_one_toolchain() const {
    double count = 1;
    for (const auto& axis : axes_) count *= static_cast<double>(axis.size());
    return count;
  }

  void add_cells(const CellToolchain& toolchain, const std::vector<AxisValue>& setup) {
    auto plan = toolchain.plan;
    plan.commands = matrix_.commands;
    plan.logs_reads = true;
    plan.runs = plan.commands.test.empty() ? 1 : runs_;
    expand({.toolchain = toolchain.name,
            .compilers = toolchain.compilers,
            .setup = setup,
            .not_run = toolchain.not_run},
           plan, 0);
  }

  Matrix take() { return std::move(matrix_); }

 private:
  void expand(const MatrixCell& cell, const TrialPlan& plan, std::size_t axis) {
    if (axis == axes_.size()) {
      add_cell(cell, plan);
      return;
    }
    for (const auto& point : axes_[axis]) {
      auto placed = cell;
      auto changed = plan;
      placed.setup.push_back(point.shown);
      point.apply(changed);
      expand(placed, changed, axis + 1);
    }
  }

  void add_cell(MatrixCell cell, const TrialPlan& plan) {
    const auto arch = Arch::parse(plan.overrides.usual.arch);
    if (arch && !force_ && !cell.not_run && cell.compilers && cell.compilers->toolkit &&
        !cell.compilers->toolkit->supports(*arch))
      cell.not_run = {CellSkip::known_bad,
                      format("{} cannot compile for {}", cell.compilers->toolkit->title(), arch->sm())};
    for (std::size_t number = 0; number <= workarounds_.size() && !cell.not_run; ++number) {
      MatrixJob job{.plan = plan, .title = cell.title()};
      for (std::size_t i = 0; i < workarounds_.size(); ++i) {
        if (i + 1 != number) workarounds_[i].put_in(job.plan);
      }
      if (number > 0) {
        workarounds_[number - 1].take_out(job.plan);
        job.title += " without " + matrix_.workarounds[number - 1];
      }
      cell.jobs.push_back(matrix_.jobs.size());
      matrix_.jobs.push_back(std::move(job));
    }
    matrix_.cells.push_back(std::move(cell));
  }

  Matrix matrix_;
  bool force_;
  int runs_;
  std::vector<Axis> axes_;
  std::vector<Workaround> workarounds_;
};

std::optional<std::size_t> reference_in(const Matrix& matrix, const ProjectSettings& settings) {
  if (!settings.has("reference")) return std::nullopt;
  const auto name = settings.text("reference");
  for (std::size_t i = 0; i < matrix.cells.size(); ++i) {
    if (name == std::to_string(i + 1) || name == matrix.cells[i].toolchain) return i;
  }
  settings.complain("reference", format("\"{}\" is neither a cell's toolchain nor a number from 1 to {}",
                                        name, matrix.cells.size()));
  return std::nullopt;
}

}  // namespace

Result<Matrix> plan_matrix(const ProjectSettings& settings, const Catalog& catalog,
                           const Environment& environment, const Path& store) {
  const auto faults = KnownFaults::load(data_folders(environment, settings.folder()));
  if (!faults) return fail(faults.error());
  Planner planner(settings, catalog, environment, store);
  const auto toolchains = toolchain_axis(settings);
  const bool has_modules = !settings.list("modules").empty();
  const auto module_sets = has_modules ? settings.list("modules") : Strings{""};
  if (const auto count =
          planner.cells_for_one_toolchain() * static_cast<double>(toolchains.size() * module_sets.size());
      count > most_cells)
    return fail(format("the axes give {:.0f} cells, and the limit is {:.0f}", count, most_cells));
  if (const auto sound = settings.status(); !sound) return fail(sound.error());

  std::vector<ToolchainFinder> finders;
  for (const auto& names : module_sets) {
    auto loaded = with_modules(split(names), environment);
    if (!loaded) return fail(settings.error("modules", loaded.error().message));
    finders.emplace_back(std::move(*loaded), catalog, *faults);
  }
  for (const auto& spec : toolchains) {
    for (std::size_t i = 0; i < finders.size(); ++i) {
      planner.add_cells(
          finders[i].find(spec, environment, settings.flag("force")),
          has_modules ? std::vector<AxisValue>{{"modules", module_sets[i]}} : std::vector<AxisValue>());
    }
  }
  auto matrix = planner.take();
  matrix.reference = reference_in(matrix, settings);
  return settings.status().map([&] { return std::move(matrix); });
}

}  // namespace warpmend
