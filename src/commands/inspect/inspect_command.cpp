#include "commands/inspect/inspect_command.hpp"

#include <algorithm>
#include <memory>

#include "cli/shared_options.hpp"
#include "commands/inspect/inspect_report.hpp"
#include "commands/inspect/next_step.hpp"
#include "render/status_line.hpp"
#include "toolchain/data_folders.hpp"
#include "toolchain/driver.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

struct InspectOptions {
  Strings paths;
  Strings gpus;
  std::string driver;
  Strings requirements;
  Questions questions;
  bool json = false;
};

/// This machine's GPUs and driver, or one GPU of each generation where it has none.
void aim_at_this_machine(Questions& questions, const Catalog& catalog, const Environment& environment) {
  // A release gate must give the same answer on every machine.
  const auto driver = questions.requirements.empty() ? probe_driver(environment) : Driver{};
  for (const auto& gpu : driver.gpus) add_unique(questions.gpus, gpu.arch);
  questions.is_survey = questions.gpus.empty();
  if (questions.is_survey) {
    questions.gpus = gpu_generations(catalog);
  } else if (!questions.driver.is_known()) {
    questions.driver = {driver.version, driver.cuda};
  }
}

Result<Questions> questions_from(const InspectOptions& options, const Catalog& catalog,
                                 const Environment& environment) {
  const auto gpus = parse_gpus(options.gpus, catalog);
  if (!gpus) return fail(gpus.error());
  const auto driver = parse_driver(options.driver);
  if (!driver) return fail(driver.error());
  const auto requirements = parse_requirements(options.requirements, catalog);
  if (!requirements) return fail(requirements.error());
  auto questions = options.questions;
  questions.gpus = *gpus;
  questions.driver = {*driver};
  questions.requirements = *requirements;
  if (gpus->empty()) aim_at_this_machine(questions, catalog, environment);
  return questions;
}

ExitStatus status_of(const Inspection& inspection, const Questions& questions) {
  const auto& files = inspection.files;
  if (!std::ranges::all_of(files, &std::string::empty, &FileReport::error)) return ExitStatus::bad_usage;
  if (!inspection.findings.empty() && inspection.findings.front().severity != Severity::note)
    return ExitStatus::problem;
  const auto was_linted = [](const FileReport& file) { return file.lint && file.lint->read_anything(); };
  const auto wanted_lint = [](const FileReport& file) { return file.lint.has_value(); };
  const bool lint_skipped =
      questions.lint && std::ranges::any_of(files, wanted_lint) && std::ranges::none_of(files, was_linted);
  return lint_skipped ? ExitStatus::could_not_tell : ExitStatus::fine;
}

Result<ExitStatus> run_inspect(const InspectOptions& options, const Environment& environment) {
  const auto catalog = Catalog::load(data_folders(environment, current_folder()));
  if (!catalog) return fail(catalog.error());
  const auto questions = questions_from(options, *catalog, environment);
  if (!questions) return fail(questions.error());

  StatusLine progress(false);
  const auto inspection =
      inspect({options.paths.begin(), options.paths.end()}, *questions, *catalog, environment, progress);
  progress.erase();
  for (const auto& file : inspection.files) {
    if (!file.error.empty())
      write_to(Stream::err, printable(format("warpmend: {}: {}", file.path, file.error)) + "\n");
  }
  const auto style = Style::for_stream(Stream::out, environment);
  const auto next = step_after(inspection, *questions, options.paths);
  return finish_with(
      options.json ? inspection_json(inspection, *questions)
                   : with_next_step(inspection_screen(inspection, *questions, *catalog, style), next, style),
      status_of(inspection, *questions));
}

}  // namespace

Subcommand inspect_command() {
  const auto options = std::make_shared<InspectOptions>();
  return {.name = "inspect",
          .summary = "Tell whether a binary or wheel runs on a GPU, and whether its device code is sound",
          .example = "warpmend inspect --gpu T4 --driver 535 torch.whl",
          .options = {{"paths", &options->paths,
                       "Programs, libraries, objects, fatbins, cubins, PTX, wheels or folders", "PATH", true},
                      gpu_option(options->gpus),
                      driver_option(options->driver),
                      {"--deps", &options->questions.dependencies,
                       "Resolve shared libraries as the loader would"},
                      {"--kernels", &options->questions.kernels,
                       "List kernels with their registers, memory and largest block"},
                      {"--lint", &options->questions.lint,
                       "Look in the PTX for values that are read before any write"},
                      {"--require", &options->requirements,
                       "Fail unless there is code for each of a list: sm_80,sm_90,ptx", "LIST"},
                      json_option(options->json)},
          .run = [options](const Environment& environment) { return run_inspect(*options, environment); }};
}

}  // namespace warpmend
