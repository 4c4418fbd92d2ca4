#include "commands/toolchain/toolchain_command.hpp"

#include <memory>

#include "cli/shared_options.hpp"
#include "cli/toolchain_json.hpp"
#include "commands/toolchain/next_step.hpp"
#include "commands/toolchain/toolchain_report.hpp"
#include "os/console.hpp"
#include "os/interrupt.hpp"
#include "render/status_line.hpp"
#include "toolchain/data_folders.hpp"
#include "toolchain/installer.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

struct InstallOptions {
  std::string toolchain;
  Strings libraries;
  bool json = false;
  bool verbose = false;
};

/// Shows the toolchains below any of `folders`.
Result<ExitStatus> show_toolchains(const Environment& environment, const Paths& folders, bool json) {
  const auto catalog = Catalog::load(data_folders(environment, current_folder()));
  if (!catalog) return fail(catalog.error());
  auto found = find_toolchains(environment, *catalog);
  const auto elsewhere = [&](const Path& program) {
    return std::ranges::none_of(
        folders, [&](const Path& folder) { return is_within(real_path(program), real_path(folder)); });
  };
  std::erase_if(found.toolkits, [&](const Toolkit& toolkit) { return elsewhere(toolkit.nvcc); });
  std::erase_if(found.host_compilers, [&](const HostCompiler& host) { return elsewhere(host.cxx); });
  const auto style = Style::for_stream(Stream::out, environment);
  if (!json)
    return finish_with(with_next_step(toolchains_screen(found, style), step_after(found), style),
                       ExitStatus::fine);
  auto report = start_report({});
  add_toolchains(report, found);
  return finish_with(dump_report(report), ExitStatus::fine);
}

Result<ExitStatus> run_install(const InstallOptions& options, const Environment& environment) {
  const auto known = KnownLibraries::load(data_folders(environment, current_folder()));
  if (!known) return fail(known.error());
  const auto plan = ToolchainSpec::parse(options.toolchain).and_then([&](const ToolchainSpec& spec) {
    return plan_installation(spec, split(join(options.libraries, ","), ","), *known, environment);
  });
  if (!plan) return fail(plan.error());

  catch_interrupts();
  StatusLine progress(options.verbose);
  for (const auto& installation : *plan) {
    const auto installed = install(installation, environment, progress);
    progress.erase();
    if (installed) continue;
    if (options.json) {
      const Finding failure{
          .cause = Cause::toolkit_not_found, .rule = "install-failed", .summary = installed.error().message};
      write_to(Stream::out, dump_report(start_report({failure})));
    }
    write_to(Stream::err, "warpmend: " + printable(installed.error().message) + "\n");
    return find_conda_tool(environment) ? ExitStatus::problem : ExitStatus::could_not_tell;
  }
  return show_toolchains(environment, mapped(*plan, &Installation::prefix), options.json);
}

}  // namespace

Subcommand toolchain_group() {
  return {.name = "toolchain",
          .summary = "List toolchains, or install one without root",
          .example = "warpmend toolchain list\n  warpmend toolchain install cuda@12.4"};
}

Subcommand toolchain_list_command() {
  auto json = std::make_shared<bool>(false);
  return {
      .name = "toolchain list",
      .summary = "Show every CUDA toolkit and host compiler on this machine",
      .example = "WARPMEND_TOOLCHAINS=/apps/cuda warpmend toolchain list",
      .options = {json_option(*json)},
      .run = [json](const Environment& environment) { return show_toolchains(environment, {"/"}, *json); }};
}

Subcommand toolchain_install_command() {
  auto options = std::make_shared<InstallOptions>();
  return {.name = "toolchain install",
          .summary = "Install a toolchain from conda-forge, through micromamba, mamba or conda",
          .example = "warpmend toolchain install cuda@12.4+gcc@13 --with cublas",
          .options = {{"toolchain", &options->toolchain, "cuda@12.4, cuda@12.4+gcc@13, gcc@12 or clang@17",
                       "TOOLCHAIN", true},
                      {"--with", &options->libraries, "Libraries for the toolkit: cublas,nccl", "NAMES"},
                      verbose_option(options->verbose),
                      json_option(options->json)},
          .run = [options](const Environment& environment) { return run_install(*options, environment); }};
}

}  // namespace warpmend
