#include <algorithm>

#include "commands/doctor/doctor_report.hpp"
#include "render/findings_screen.hpp"
#include "render/markdown.hpp"
#include "toolchain/processor.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

struct FactRow {
  std::string label;
  std::string text;
};

std::string with_version(const std::string& name, const std::optional<Version>& version) {
  return version ? name + " " + version->text() : name;
}

std::string system_in_words(const OperatingSystem& system) {
  Strings parts{system.name, std::string(own_processor.in_reports)};
  if (system.glibc) parts.push_back(with_version("glibc", system.glibc));
  if (contains(lower(system.kernel), "microsoft")) parts.emplace_back("under WSL");
  if (!system.container.empty()) parts.push_back("in " + system.container);
  return join(parts, ", ");
}

std::string gpus_in_words(const Checkup& checkup) {
  const auto& machine = checkup.machine;
  const auto names = mapped(machine.driver.gpus, [](const Gpu& gpu) {
    return format("{} ({}, {} GiB)", gpu.name, gpu.arch.sm(), (gpu.memory_mib + 512) / 1024);
  });
  Strings kinds;
  for (const auto& name : names) {
    const auto count = std::ranges::count(names, name);
    add_unique(kinds, count == 1 ? name : format("{} x {}", count, name));
  }
  auto text = kinds.empty() ? "none" : join(kinds, ", ");
  if (machine.environment.has("CUDA_VISIBLE_DEVICES")) {
    text += ", with CUDA_VISIBLE_DEVICES=" + machine.environment.get("CUDA_VISIBLE_DEVICES");
  }
  const auto own = mapped(machine.driver.gpus, &Gpu::arch);
  if (!std::ranges::all_of(checkup.target_gpus, [&](Arch gpu) { return has(own, gpu); })) {
    text += "; checked for " + archs_in_words(checkup.target_gpus);
  }
  return text;
}

std::string driver_in_words(const Checkup& checkup) {
  const auto& machine = checkup.machine;
  const auto own = machine.own_driver();
  Strings parts;
  if (machine.driver_is_stub()) parts.emplace_back("a stub");
  if (own.version) parts.push_back(own.version->text());
  if (own.cuda) parts.push_back(with_version("for CUDA", own.cuda));
  if (const auto& module = machine.system.kernel_module; module && module != own.version)
    parts.push_back(with_version("kernel module", module));
  const auto text = parts.empty() ? "none" : join(parts, ", ");
  return checkup.target_driver.version == own.version
             ? text
             : text + "; checked for " + checkup.target_driver.title();
}

void add_compilers(std::vector<FactRow>& rows, const MachineSurvey& machine) {
  const auto& active = machine.active;
  const auto also = [&](const Strings& others) {
    if (!others.empty()) rows.push_back({"", "also " + list_in_words(others, 8)});
  };
  rows.push_back(
      {"CUDA",
       active ? format("{} at {}", active->toolkit.version.text(), active->toolkit.root.string()) : "none"});
  Strings others;
  for (const auto& toolkit : machine.toolchains.toolkits) {
    if (toolkit.nvcc != active->toolkit.nvcc) add_unique(others, toolkit.version.text());
  }
  also(others);

  others.clear();
  const auto title = [](const HostCompiler& host) {
    return with_version(std::string(name_of(host.family)), host.version);
  };
  const auto used = active && active->host ? title(*active->host) : "";
  for (const auto& host : machine.toolchains.host_compilers) {
    if (title(host) != used) add_unique(others, title(host));
  }
  if (used.empty()) {
    rows.push_back({"Host", others.empty() ? "none" : list_in_words(others, 8)});
  } else {
    rows.push_back({"Host", format("{} at {}", used, active->host->cxx.string())});
    also(others);
  }
}

std::string libraries_in_words(const MachineSurvey& machine) {
  Strings parts;
  for (const std::string name : {"NCCL", "cuDNN", "cuBLAS"}) {
    Strings versions;
    for (const auto& library : machine.libraries) {
      if (library.name == name)
        add_unique(versions, library.version ? library.version->text() : "of unknown version");
    }
    parts.push_back(versions.empty() ? "no " + name : name + " " + list_in_words(versions, 3));
  }
  parts.push_back(machine.mpi ? with_version(machine.mpi->name, machine.mpi->version) : "no MPI");
  return join(parts, "; ");
}

std::string proof_in_words(const ToolchainProof& proof) {
  if (proof.compile.status == StepStatus::skipped) return "skipped: " + proof.compile.detail;
  if (proof.compile.status == StepStatus::failed) return "a test program does not compile";
  if (proof.link.status == StepStatus::failed) return "a test program compiles, but does not link";
  const auto built = "a test program compiles and links" +
                     (proof.targets.empty() ? "" : " for " + archs_in_words(proof.targets));
  if (proof.run.status == StepStatus::skipped) return format("{}; not run, as {}", built, proof.run.detail);
  return built + (proof.run.status == StepStatus::passed ? ", and runs right" : ", but fails when run");
}

std::vector<FactRow> fact_rows(const Checkup& checkup) {
  const auto& machine = checkup.machine;
  std::vector<FactRow> rows{{"System", system_in_words(machine.system)},
                            {"GPU", gpus_in_words(checkup)},
                            {"Driver", driver_in_words(checkup)}};
  add_compilers(rows, machine);
  rows.push_back({"Libs", libraries_in_words(machine)});
  if (const auto& pytorch = machine.pytorch) {
    rows.push_back({"PyTorch", pytorch->version + (pytorch->cuda ? with_version(", for CUDA", pytorch->cuda)
                                                                 : ", without CUDA")});
  }
  if (!machine.system.modules.empty()) rows.push_back({"Modules", list_in_words(machine.system.modules, 12)});
  rows.push_back({"Proof", proof_in_words(checkup.proof)});
  return rows;
}

bool is_healthy(const Checkup& checkup) {
  return checkup.findings.empty() || checkup.findings.front().severity == Severity::note;
}

/// For a machine without a finding. It claims no more than the proof tried.
std::string result_in_words(const ToolchainProof& proof) {
  if (proof.run.status == StepStatus::passed) return "nothing is wrong";
  if (proof.link.status == StepStatus::passed) return "CUDA builds here; running it was not tried";
  return "the checks found no fault; building and running were not tried";
}

}  // namespace

std::string checkup_screen(const Checkup& checkup, Style style) {
  Screen screen(style);
  for (const auto& row : fact_rows(checkup)) {
    if (!row.label.empty()) screen.label(row.label);
    screen.prose(row.text, row.label.empty() ? Tone::faint : Tone::plain);
  }
  if (is_healthy(checkup)) {
    screen.label("Result").prose(result_in_words(checkup.proof),
                                 checkup.proof.run.status == StepStatus::passed ? Tone::good : Tone::plain);
  }
  if (!checkup.findings.empty()) add_findings(screen.blank(), checkup.findings);
  return screen.text();
}

std::string checkup_markdown(const Checkup& checkup) {
  auto rows = fact_rows(checkup);
  if (is_healthy(checkup)) rows.push_back({"Result", result_in_words(checkup.proof)});
  const auto as_line = [](const FactRow& row) { return Evidence{format("{:8}{}", row.label, row.text)}; };
  return Markdown()
      .markup("## warpmend doctor\n")
      .evidence(mapped(rows, as_line))
      .findings(checkup.findings)
      .published({checkup.machine.system.host_name});
}

}  // namespace warpmend
