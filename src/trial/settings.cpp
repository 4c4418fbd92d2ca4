#include "trial/settings.hpp"

#include <array>
#include <cmath>

#include "catalog/data_table.hpp"
#include "numerics/number_text.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

using enum SettingKind;
using enum SettingUse;

constexpr auto keys = std::to_array<SettingKey>({
    {"build", "--build", text, both, "CMD", "The shell line that builds a fresh checkout"},
    {"test", "--test", text, both, "CMD", "The shell line that tests it; status 0 is a pass"},
    {"toolchains", "--toolchain", list, matrix, "TOOLCHAIN",
     "cuda@12.4, cuda@12.4+gcc@13, gcc@12 or a path. May repeat"},
    {"hosts", "--host", list, matrix, "COMPILER",
     "A host compiler to pair with each toolkit: gcc@12. May repeat"},
    {"archs", "--gpu,--arch", list, matrix, "GPU", "A GPU to build for: sm_86, 8.6, T4. May repeat"},
    {"flags", "--flags", list, matrix, "FLAGS", "A set of flags for every compile. May repeat"},
    {"options", "--option", list, matrix, "NAME=VALUE",
     "One value of a variable that the commands read. May repeat"},
    {"modules", "--modules", list, matrix, "NAMES", "A set of environment modules to load. May repeat"},
    {"patches", "--patch", list, matrix, "FILE", "A patch to apply; \"\" for none. May repeat"},
    {"force", "--force", flag, matrix, "", "Also try pairs that are known not to work"},
    {"workarounds", "--workaround", list, matrix, "WHAT",
     "Flags, a patch or a commit: is it still needed? May repeat"},
    {"failure_rate", "--failure-rate", number, matrix, "P",
     "How often the fault showed without the workaround, from 0 to 1"},
    {"runs", "--runs", number, both, "N", "Run each test at least this often"},
    {"confidence", "--confidence", number, both, "P",
     "How sure to be about an intermittent fault (default: 0.95)"},
    {"results", "--results", list, both, "FILE",
     "JUnit XML that the test writes; wildcards work. May repeat"},
    {"outputs", "--output", list, both, "FILE",
     "A file or folder to compare; - for what the test prints. May repeat"},
    {"reference", "--reference", text, matrix, "CELL", "The number or toolchain of the cell to compare with"},
    {"compare.rtol", "--rtol", number, both, "X", "Relative tolerance for outputs"},
    {"compare.atol", "--atol", number, both, "X", "Absolute tolerance for outputs"},
    {"compare.ulp", "--ulp", number, both, "N", "Tolerance for outputs in units in the last place"},
    {"compare.dtype", "--dtype", text, both, "TYPE",
     "The elements of raw binary outputs: f32, f64 and so on"},
    {"compare.ignore", "--ignore", list, both, "REGEX",
     "Leave out the lines of output that match. May repeat"},
    {"compare.spikes", "--spikes", flag, both, "", "The outputs are spike trains"},
    {"compare.time_tolerance", "--time-tolerance", number, both, "T", "How far a spike may move"},
    {"time_limit", "--timeout,--time-limit", number, both, "TIME",
     "Stop a build or a run of the test after this long (default: 1h)"},
    {"jobs", "-j,--jobs", number, matrix, "N", "Cells at once (default: the cores; on Slurm, no limit)"},
    {"tests_per_gpu", "--tests-per-gpu", number, matrix, "N", "Tests that may share a GPU (default: 1)"},
    {"gpus_per_test", "--gpus-per-test", number, matrix, "N", "GPUs that one test gets (default: 1)"},
    {"store", "--store", text, matrix, "DIR",
     "Where finished cells are kept (default: in ~/.cache/warpmend)"},
    {"slurm.enabled", "--slurm", flag, matrix, "", "Run the cells as Slurm job arrays"},
    {"slurm.build_partition", "--build-partition", text, matrix, "NAME", "Slurm's partition for builds"},
    {"slurm.test_partition", "--test-partition", text, matrix, "NAME", "Slurm's partition for tests"},
    {"slurm.build_options", "--build-sbatch", text, matrix, "OPTIONS",
     "Further options of sbatch for builds"},
    {"slurm.test_options", "--test-sbatch", text, matrix, "OPTIONS",
     "The same for tests, such as --gres=gpu:1"},
});

Strings values_in(const DataTable& table, const std::string& name, SettingKind kind) {
  if (kind == list) return table.texts(name);
  if (kind == flag) return {table.flag(name) ? "true" : "false"};
  return {kind == text ? table.text(name) : format("{}", table.amount(name).value_or(0))};
}

Strings option_values(const DataTable& root) {
  Strings values;
  for (const auto& table : root.tables("options")) {
    for (const auto& name : table.keys()) {
      if (table.texts(name).empty()) table.complain(name, format("`{}` needs at least one value", name));
      for (const auto& value : table.texts(name)) values.push_back(format("{}={}", name, value));
    }
  }
  return values;
}

void read_table(const DataTable& table, const std::string& prefix, const std::string& file,
                ProjectSettings& settings) {
  Strings known = prefix.empty() ? Strings{"version", "compare", "slurm"} : Strings();
  for (const auto& key : keys) {
    if (!key.key.starts_with(prefix)) continue;
    const std::string name(key.key.substr(prefix.size()));
    if (contains(name, ".")) continue;
    known.push_back(name);
    if (!table.has(name)) continue;
    settings.set(key.key, name == "options" ? option_values(table) : values_in(table, name, key.kind),
                 format("{}:{}", file, table.line(name)));
  }
  table.allow_only(known);
}

}  // namespace

std::span<const SettingKey> setting_keys() { return keys; }

Result<ProjectSettings> ProjectSettings::parse(std::string_view text, const std::string& file, Path folder) {
  const auto root = DataTable::parse_versioned(text, file, 1);
  if (!root) return fail(root.error());
  ProjectSettings settings(std::move(folder));
  read_table(*root, "", file, settings);
  for (const auto& name : Strings{"compare", "slurm"}) {
    for (const auto& table : root->tables(name)) read_table(table, name + ".", file, settings);
  }
  return root->status().map([&] { return settings; });
}

void ProjectSettings::set(std::string_view key, Strings values, std::string origin) {
  entries_[std::string(key)] = {std::move(values), std::move(origin)};
}

Strings ProjectSettings::list(std::string_view key) const {
  const auto entry = entries_.find(key);
  return entry == entries_.end() ? Strings() : entry->second.values;
}

std::string ProjectSettings::text(std::string_view key) const {
  const auto values = list(key);
  return values.empty() ? "" : values.back();
}

std::optional<double> ProjectSettings::number(std::string_view key, double least, double most) const {
  if (!has(key)) return std::nullopt;
  const auto written = text(key);
  const auto [scanned, length] = scan_number(written);
  if (length > 0 && length == written.size() && scanned.value >= least && scanned.value <= most)
    return scanned.value;
  complain(key, format("\"{}\" is no number from {} to {}", written, least, most));
  return std::nullopt;
}

int ProjectSettings::count(std::string_view key, int fallback, int most) const {
  const double value = number(key, 1, most).value_or(fallback);
  if (value != std::floor(value)) complain(key, format("{} is no whole number", value));
  return static_cast<int>(value);
}

Error ProjectSettings::error(std::string_view key, std::string_view problem) const {
  const auto entry = entries_.find(key);
  return {entry == entries_.end() ? std::string(problem) : format("{}: {}", entry->second.origin, problem)};
}

void ProjectSettings::complain(std::string_view key, std::string_view problem) const {
  if (!complaint_) complaint_ = error(key, problem);
}

Result<> ProjectSettings::status() const {
  if (complaint_) return fail(*complaint_);
  return {};
}

ProjectCommands ProjectSettings::commands() const {
  ProjectCommands commands{folder_, text("build"), text("test"), list("outputs"), list("results")};
  commands.time_limit = number("time_limit", 0.1, 1e7).value_or(commands.time_limit);
  if (folder_.empty()) complain("", "the current folder has been deleted");
  if (trim(commands.build).empty())
    complain("build", "name the build, with --build make or with `build` in warpmend.toml");
  for (const auto* key : {"outputs", "results"}) {
    for (const auto& name : list(key)) {
      const auto path = Path(name).lexically_normal();
      if (name.empty() || path.is_absolute() || *path.begin() == ".." || path == ".")
        complain(key, format("\"{}\" must name something inside the project, by a relative path", name));
    }
  }
  return commands;
}

CompareOptions ProjectSettings::compare_options() const {
  CompareOptions options{.tolerance = {.absolute = number("compare.atol", 0, 1e300).value_or(0),
                                       .relative = number("compare.rtol", 0, 1e300).value_or(0),
                                       .time = number("compare.time_tolerance", 0, 1e300).value_or(0)},
                         .type = ElementType::parse(text("compare.dtype")),
                         .spikes = flag("compare.spikes")};
  if (const auto ulps = number("compare.ulp", 0, 1e18))
    options.tolerance.ulps = static_cast<std::uint64_t>(*ulps);
  if (has("compare.dtype") && !options.type)
    complain("compare.dtype", "the types are f16, bf16, f32, f64, i8 to i64 and u8 to u64");
  for (const auto& expression : list("compare.ignore")) {
    const auto pattern = Pattern::compile(expression);
    if (pattern) options.ignore.push_back(*pattern);
    if (!pattern) complain("compare.ignore", pattern.error().message);
  }
  return options;
}

}  // namespace warpmend
