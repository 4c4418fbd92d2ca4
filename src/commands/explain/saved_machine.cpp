#include "commands/explain/saved_machine.hpp"

#include <algorithm>

#include "cli/saved_report.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

constexpr std::size_t largest_machine_report = 4 * mebibyte;
constexpr std::size_t most_saved_findings = 20;

/// Empty when it is absent or null. Throws when it is of another type.
std::string text_at(const Json& json, const std::string& pointer) {
  const Json::json_pointer place(pointer);
  return json.contains(place) && !json.at(place).is_null() ? json.at(place).get<std::string>() : "";
}

Result<Context> context_in(const Json& report) {
  Context context;
  for (const auto& [pointer, version] :
       {std::pair{"/default_toolchain/cuda", &context.cuda}, {"/target/driver", &context.driver}}) {
    const auto text = text_at(report, pointer);
    *version = Version::parse(text);
    if (!*version && !text.empty())
      return fail(format("{} is not a version: \"{}\"", pointer, shortened(text, 40)));
  }
  context.host = HostVersion::parse(text_at(report, "/default_toolchain/host/family") + "@" +
                                    text_at(report, "/default_toolchain/host/version"));
  for (const auto& gpu : report.at("target").at("gpus")) {
    const auto arch = Arch::parse(gpu.get<std::string>());
    if (!arch) return fail(format("\"{}\" is not a GPU architecture", shortened(gpu.get<std::string>(), 40)));
    add_unique(context.gpus, *arch);
  }
  return context;
}

std::vector<Finding> findings_in(const Json& report) {
  std::vector<Finding> findings;
  for (const auto& saved : report.at("findings")) {
    const auto cause = cause_from_id(text_at(saved, "/cause"));
    if (!cause || text_at(saved, "/severity") == "note" || findings.size() == most_saved_findings) continue;
    findings.push_back(
        {.cause = *cause,
         .severity = Severity::note,
         .confidence = Confidence::medium,
         .rule = "from-machine-report",
         .summary = "The machine's report says: " + shortened(text_at(saved, "/summary"), 600)});
    if (const auto line = text_at(saved, "/evidence/0/text"); !line.empty())
      findings.back().evidence.push_back({shortened(line, 300)});
  }
  return findings;
}

Result<SavedMachine> machine_in(const Json& report) {
  if (!report.contains("default_toolchain"))
    return fail("it is the report of another command than `warpmend doctor --json`");
  return context_in(report).map(
      [&](Context context) { return SavedMachine{std::move(context), findings_in(report)}; });
}

}  // namespace

Result<SavedMachine> parse_saved_machine(std::string_view text) {
  return parse_saved_report(text, "doctor", machine_in);
}

Result<SavedMachine> read_saved_machine(const Path& path) {
  return read_saved_report(path, largest_machine_report, parse_saved_machine);
}

void add_saved_findings(Diagnosis& diagnosis, const SavedMachine& machine) {
  const auto own = diagnosis.faults.size();
  for (const auto& saved : machine.findings) {
    const auto faults = std::span(diagnosis.faults).first(own);
    const auto same =
        std::ranges::find(faults, saved.cause, [](const Fault& fault) { return fault.finding.cause; });
    if (same == faults.end()) {
      diagnosis.faults.push_back({saved});
    } else {
      same->finding.evidence.push_back({saved.summary});
    }
  }
}

}  // namespace warpmend
