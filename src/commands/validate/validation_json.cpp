#include "commands/validate/validation_json.hpp"

#include "util/lists.hpp"

namespace warpmend {

void add_outcome(Json& json, const TestOutcome& outcome) {
  json["status"] = id_of(outcome.status);
  json["reason"] = outcome.reason;
  if (outcome.skip != SkipKind::none) json["skipped_as"] = id_of(outcome.skip);
}

TestOutcome outcome_in(const Json& json) {
  TestOutcome outcome{.status = enum_from_id(json.at("status"), TestStatus::skipped),
                      .reason = json.value("reason", "")};
  if (outcome.status == TestStatus::skipped)
    outcome.skip = enum_from_id(json.value("skipped_as", "blocked"), SkipKind::not_run_yet);
  return outcome;
}

Json trials_json(const std::vector<VariantTrial>& trials) {
  return mapped(trials, [](const VariantTrial& trial) {
    Json json{{"variant", id_of(trial.variant)}};
    add_outcome(json, trial.outcome);
    json["runs"] = trial.runs;
    json["failed_runs"] = trial.failed_runs;
    json["command"] = trial.command;
    if (!trial.program.empty()) json["program"] = trial.program;
    if (!trial.settings.empty()) json["settings"] = trial.settings;
    if (!trial.log.empty()) json["log"] = trial.log;
    return json;
  });
}

std::vector<VariantTrial> trials_in(const Json& json) {
  return mapped(json, [](const Json& trial) {
    return VariantTrial{.variant = enum_from_id(trial.at("variant"), BuildVariant::workaround),
                        .outcome = outcome_in(trial),
                        .command = trial.value("command", ""),
                        .program = trial.value("program", ""),
                        .settings = trial.value("settings", Strings()),
                        .log = trial.value("log", ""),
                        .runs = trial.value("runs", 0),
                        .failed_runs = trial.value("failed_runs", 0)};
  });
}

Json toolchain_json(const ValidatedToolchain& toolchain) {
  return {{"name", toolchain.name},
          {"title", toolchain.title},
          {"compiler", toolchain.compiler},
          {"version", toolchain.version},
          {"targets", mapped(toolchain.targets, &Arch::sm)},
          {"gpu", toolchain.gpu},
          {"driver", toolchain.driver}};
}

ValidatedToolchain toolchain_in(const Json& json) {
  const auto arch_of = [](const std::string& text) {
    const auto arch = Arch::parse(text);
    if (!arch) throw Malformed(format("\"{}\" is no GPU architecture", shortened(text, 40)));
    return *arch;
  };
  return {.name = json.at("name"),
          .title = json.value("title", ""),
          .compiler = json.value("compiler", ""),
          .version = json.value("version", ""),
          .targets = mapped(json.value("targets", Strings()), arch_of),
          .gpu = json.value("gpu", ""),
          .driver = json.value("driver", "")};
}

}  // namespace warpmend
