#include "commands/matrix/job_keys.hpp"

#include <map>

#include "os/cache_files.hpp"
#include "os/copying.hpp"
#include "os/own_process.hpp"
#include "os/parallel.hpp"
#include "toolchain/system.hpp"
#include "trial/saved_forms.hpp"
#include "util/digest.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

constexpr std::size_t largest_read_file = 32 * mebibyte;

/// Reports get saved in the project, and must not make the next run start over.
bool is_our_report(std::string_view content) {
  const auto start = content.substr(0, 4096);
  return start.starts_with("{\n  \"schema\": 1,\n  \"findings\"") || contains(start, ">warpmend matrix<") ||
         contains(start, "name=\"warpmend matrix\"") || start.starts_with("<!-- warpmend matrix");
}

std::string digest_of_file(const Path& file) {
  if (is_link(file)) return digest_of({file, link_target(file), is_file(file) ? stamp_of(file) : ""});
  if (size_of_file(file) > largest_read_file) return stamp_of(file);
  const auto content = read_start(file, largest_read_file);
  return is_our_report(content) ? "" : digest_of({file, content, is_program(file) ? "program" : ""});
}

/// Without the settings and the patches, which count only for the cells that they shape.
std::string digest_of_sources(const Project& project, const ProjectSettings& settings) {
  auto apart = own_output_files();
  for (const auto* key : {"file", "patches", "workarounds"}) {
    for (const auto& name : settings.list(key))
      apart.push_back(real_path(absolute_from(settings.folder(), name)));
  }
  const auto& files = project.inventory.files;
  Strings digests(files.size());
  parallel_for(files.size(), usable_cores(), [&](std::size_t i) {
    const bool is_slurm_log =
        files[i].filename().native().starts_with("slurm-") && files[i].extension() == ".out";
    if (!has(apart, files[i]) && !is_slurm_log) digests[i] = digest_of_file(files[i]);
  });
  std::erase(digests, "");
  return digest_of(digests);
}

/// The programs and scripts outside the project that the commands name, and the compilers that they would
/// find.
std::string digest_of_programs(const ProjectCommands& commands, const Project& project,
                               const Environment& environment) {
  Strings stamps;
  for (const auto& word :
       split(format("{} {} cc c++ nvcc", commands.build, commands.test), " \t\n;&|()'\"")) {
    const auto file =
        find_program(word, environment, project.folder).value_or(absolute_from(project.folder, word));
    const bool is_script = is_file(file) && (word.ends_with(".sh") || word.ends_with(".py"));
    if ((is_program(file) || is_script) && !project.inventory.holds(file)) stamps.push_back(stamp_of(file));
  }
  return digest_of(stamps);
}

/// Any variable may steer a build, except those that differ from one login to the next.
std::string digest_of_variables(const Environment& environment) {
  static const Pattern of_the_session(
      R"(_|PWD|OLDPWD|SHLVL|TMPDIR|TERM.*|COLORTERM|NO_COLOR|COLUMNS|LINES|DISPLAY|XAUTHORITY|WINDOW.*|STY|HOSTNAME|KRB5CCNAME|)"
      R"((?:SSH|XDG|DBUS|TMUX|SLURM|SBATCH|SRUN|VSCODE|GITHUB|RUNNER|CI|PYTEST)(?:_.*)?)");
  Strings entries;
  for (const auto& [name, value] : environment.variables()) {
    if (!of_the_session.matches_whole(name)) append(entries, {name, value});
  }
  return digest_of(entries);
}

}  // namespace

void assign_keys(Matrix& matrix, const Project& project, const ProjectSettings& settings) {
  const auto& environment = project.environment;
  const auto driver = describe_system(environment).kernel_module;
  const auto shared =
      digest_of({digest_of_sources(project, settings),
                 digest_of_programs(matrix.commands, project, environment), digest_of_variables(environment),
                 driver ? driver->text() : "", settings.text("slurm.test_partition")});
  std::map<const ChosenToolchain*, std::string> fingerprints;
  std::map<std::string, std::size_t> places;
  std::vector<MatrixJob> distinct;
  for (auto& cell : matrix.cells) {
    auto& fingerprint = fingerprints[cell.compilers.get()];
    if (cell.compilers && fingerprint.empty()) fingerprint = fingerprint_of(*cell.compilers, environment);
    for (auto& index : cell.jobs) {
      auto& job = matrix.jobs[index];
      Strings parts{shared, fingerprint, pack(job.plan)};
      for (const auto& patch : job.plan.patches) parts.push_back(read_start(patch.file, 256 * mebibyte));
      job.key = digest_of(parts);
      const auto [place, is_new] = places.try_emplace(job.key, distinct.size());
      if (is_new) distinct.push_back(std::move(job));
      index = place->second;
    }
  }
  matrix.jobs = std::move(distinct);
}

}  // namespace warpmend
