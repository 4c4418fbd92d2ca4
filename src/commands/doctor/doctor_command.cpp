#include "commands/doctor/doctor_command.hpp"

#include <memory>

#include "cli/shared_options.hpp"
#include "commands/doctor/doctor_report.hpp"
#include "commands/doctor/next_step.hpp"
#include "os/interrupt.hpp"
#include "render/status_line.hpp"
#include "toolchain/data_folders.hpp"

namespace warpmend {
namespace {

Strings doctor_formats() { return {"text", "markdown", "json"}; }

struct DoctorOptions {
  Strings gpus;
  std::string driver;
  std::string format;
  bool quick = false;
  bool json = false;
};

std::string render(const Checkup& checkup, const std::string& chosen, const Environment& environment) {
  if (chosen == "json") return checkup_json(checkup);
  if (chosen == "markdown") return checkup_markdown(checkup);
  const auto style = Style::for_stream(Stream::out, environment);
  return with_next_step(checkup_screen(checkup, style), step_after(checkup), style);
}

ExitStatus status_of(const Checkup& checkup, bool quick) {
  if (!checkup.findings.empty() && checkup.findings.front().severity != Severity::note)
    return ExitStatus::problem;
  return quick || checkup.proof.compile.status != StepStatus::skipped ? ExitStatus::fine
                                                                      : ExitStatus::could_not_tell;
}

Result<ExitStatus> run_doctor(const DoctorOptions& options, const Environment& environment) {
  const auto chosen = parse_format(options.format, options.json, doctor_formats());
  if (!chosen) return fail(chosen.error());
  const auto folders = data_folders(environment, current_folder());
  const auto catalog = Catalog::load(folders);
  if (!catalog) return fail(catalog.error());
  const auto gpus = parse_gpus(options.gpus, *catalog);
  if (!gpus) return fail(gpus.error());
  const auto driver = parse_driver(options.driver);
  if (!driver) return fail(driver.error());

  catch_interrupts();
  StatusLine progress(false);
  const auto checkup = check_up({*gpus, *driver, options.quick, folders}, *catalog, environment, progress);
  progress.erase();
  if (!checkup) return fail(checkup.error());
  // Every child was stopped, so whatever was found is an artefact.
  if (interrupted()) return fail("interrupted");
  return finish_with(render(*checkup, *chosen, environment), status_of(*checkup, options.quick));
}

}  // namespace

Subcommand doctor_command() {
  const auto options = std::make_shared<DoctorOptions>();
  return {
      .name = "doctor",
      .summary = "Check that this machine can build and run CUDA",
      .example = "warpmend doctor\n  warpmend doctor --gpu A100 --driver 535 --format markdown",
      .options = {{"--quick", &options->quick, "Do not build and run a test program"},
                  gpu_option(options->gpus),
                  driver_option(options->driver),
                  format_option(options->format, doctor_formats(),
                                "text, markdown (for an issue) or json; the last two hold no private names"),
                  json_option(options->json)},
      .run = [options](const Environment& environment) { return run_doctor(*options, environment); }};
}

}  // namespace warpmend
