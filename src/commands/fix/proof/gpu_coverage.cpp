#include "commands/fix/proof/gpu_coverage.hpp"

#include <algorithm>

#include "binary/verdict/inspection.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/pattern.hpp"

namespace warpmend {
namespace {

struct Generated {
  const CompileCall* call;
  std::vector<DeviceCode> code;
};

Fault fault_for(Arch gpu, const std::string& file, const std::vector<DeviceCode>& code) {
  const bool driver_is_why =
      std::ranges::any_of(code, [&](const DeviceCode& each) { return each.runs_on(gpu); });
  return {
      {.cause = Cause::no_kernel_image,
       .rule = "built-for-other-gpus",
       .summary = format(
           "The build passes, but {} cannot run it: {}.", gpu.sm(),
           driver_is_why ? "the driver is too old for this toolkit's code" : "it has no code for that GPU"),
       .evidence = {{format("{} is compiled for {}", Path(file).filename().string(), code_in_words(code))}}},
      {.names = {"GPU " + gpu.sm()}}};
}

/// Projects often have a few files for one architecture alone, and choose among them when they run.
bool is_variant(const Generated& each) {
  static const Pattern names_an_architecture(
      R"((?i)(?:sm|arch|compute)_?\d\d|volta|turing|ampere|hopper|blackwell)");
  return each.code.front().arch.suffix != 0 ||
         names_an_architecture.found_in(Path(each.call->line.sources().front()).filename().native());
}

bool has_no_kernels(const Generated& each, const Workspace* workspace, Arch gpu, const MachineView& machine) {
  const auto object =
      check_built_files({locate_in(workspace, each.call->output())}, {gpu}, {}, machine.catalog());
  return object.size() == 1 && object.front().error.empty() &&
         object.front().verdict == RunVerdict::no_gpu_code;
}

/// The first compile whose kernels `gpu` cannot run. Variants for other GPUs are noted in `proof` instead.
const Generated* unserving_compile(const std::vector<Generated>& generated, const Workspace* workspace,
                                   Arch gpu, const MachineView& machine, Proof& proof) {
  const auto serves = [&](const Generated& each) {
    return std::ranges::any_of(each.code, [&](const DeviceCode& code) {
      return machine.can_run(code, gpu, proof.cuda.value_or(Version()));
    });
  };
  if (!generated.empty() && std::ranges::none_of(generated, serves)) return generated.data();
  for (const auto& each : generated) {
    const auto is_its_twin = [&](const Generated& other) {
      return serves(other) && other.call->source_paths() == each.call->source_paths();
    };
    if (serves(each) || has_no_kernels(each, workspace, gpu, machine)) continue;
    if (!is_variant(each) && std::ranges::none_of(generated, is_its_twin)) return &each;
    add_unique(proof.partly_unserved, format("{} on {}", each.call->output().filename().string(), gpu.sm()));
  }
  return nullptr;
}

/// The first file that lacks kernels for the GPU for no reason that the build shows. Of files that earlier
/// builds left, some may be meant for other GPUs.
const FileReport* unserving_file(const std::vector<FileReport>& files, bool is_up_to_date,
                                 const Proof& proof) {
  const auto fails = [](const FileReport& file) { return file.verdict == RunVerdict::cannot_run; };
  if (!files.empty() && std::ranges::all_of(files, fails)) return files.data();
  const auto lacking = std::ranges::find_if(files, [&](const FileReport& file) {
    return file.verdict == RunVerdict::partial || (fails(file) && !is_up_to_date);
  });
  return lacking == files.end() || !proof.partly_unserved.empty() ? nullptr : &*lacking;
}

std::vector<Generated> generated_by(const std::vector<const CompileCall*>& compiles, bool is_a_fix,
                                    const MachineView& machine, Proof& proof) {
  std::vector<Generated> generated;
  for (const auto* call : compiles) {
    const auto toolkit = machine.toolkit_of(*call);
    if (toolkit) proof.cuda = toolkit->version;
    auto code =
        call->driver()
            .targets(call->line, toolkit.value_or(Toolkit{}).target_defaults(machine.target().local_gpus))
            .code;
    if (is_a_fix && call->is_relocatable() && !std::ranges::all_of(code, &DeviceCode::is_ptx))
      std::erase_if(code, [](const auto& each) { return each.is_ptx; });
    for (const auto& each : code) add_unique(proof.code, each);
    if (!code.empty()) generated.push_back({call, std::move(code)});
  }
  return generated;
}

Shortfall shortfall_of(const Generated& lacking, Arch gpu, bool is_a_fix) {
  auto fault = fault_for(gpu, lacking.call->line.sources().front(), lacking.code);
  if (is_a_fix && lacking.call->is_relocatable()) {
    fault.finding.summary = format("The build then passes, but links no machine code for {}.", gpu.sm());
  }
  return {fault, *lacking.call, {}};
}

Shortfall shortfall_of(const FileReport& file, Arch gpu) {
  auto code = file.code;
  const bool is_partial = file.verdict == RunVerdict::partial;
  if (is_partial) std::erase_if(code, [&](const DeviceCode& each) { return each.runs_on(gpu); });
  return {
      fault_for(gpu, (is_partial ? "part of " : "") + Path(file.path).filename().string(), code), {}, code};
}

}  // namespace

std::optional<Shortfall> check_gpu_coverage(const std::vector<const CompileCall*>& compiles,
                                            const Paths& built_files, const Workspace* workspace,
                                            bool is_a_fix, const MachineView& machine, Proof& proof) {
  const auto& target = machine.target();
  const auto generated = generated_by(compiles, is_a_fix, machine, proof);
  const auto located = mapped(built_files, [&](const Path& file) { return locate_in(workspace, file); });
  for (const auto gpu : target.gpus) {
    if (const auto* lacking = unserving_compile(generated, workspace, gpu, machine, proof)) {
      return shortfall_of(*lacking, gpu, is_a_fix);
    }
    auto files = check_built_files(located, {gpu}, target.driver, machine.catalog());
    std::erase_if(files, [](const FileReport& file) { return file.code.empty(); });
    if (const auto* file = unserving_file(files, generated.empty(), proof)) return shortfall_of(*file, gpu);

    for (const auto& file : files) {
      if (file.verdict >= RunVerdict::partial)
        add_unique(proof.partly_unserved, format("{} on {}", Path(file.path).filename().string(), gpu.sm()));
      for (const auto& code : generated.empty() ? file.code : std::vector<DeviceCode>())
        add_unique(proof.code, code);
      if (!proof.cuda) proof.cuda = file.toolkit;
    }
    if (proof.code.empty()) continue;
    proof.gpus.push_back(gpu);
    const auto* release = machine.catalog().release(proof.cuda.value_or(Version()));
    const bool is_native = std::ranges::any_of(
        proof.code, [&](const DeviceCode& code) { return !code.is_ptx && code.runs_on(gpu); });
    if (!is_native && release) proof.driver_for_ptx = release->linux_driver;
  }
  std::ranges::sort(proof.code);
  return std::nullopt;
}

}  // namespace warpmend
