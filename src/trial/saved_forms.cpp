#include "trial/saved_forms.hpp"

#include "util/format.hpp"
#include "util/json.hpp"
#include "util/pattern.hpp"

namespace warpmend {

// NOLINTBEGIN: the library's macros
NLOHMANN_JSON_SERIALIZE_ENUM(CaseStatus, {{CaseStatus::skipped, "skipped"},
                                          {CaseStatus::pass, "pass"},
                                          {CaseStatus::fail, "fail"}})
NLOHMANN_JSON_SERIALIZE_ENUM(SandboxKind, {{SandboxKind::overlay, "overlay"},
                                           {SandboxKind::ptrace, "ptrace"},
                                           {SandboxKind::landlock, "landlock"},
                                           {SandboxKind::none, "none"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CaseResult, name, status, message, seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrialRecord, build_problem, test_problem, runs, failed_runs, compiles,
                                   seconds, cases, may_be_transient, sandbox)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CompilerChoice, nvcc, cuda_root, cuda_headers, cuda_libraries, cxx, cc,
                                   ptxas, arch, flags, dropped_flags, evidence)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CompilerOverride, usual, other, other_files, objects)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PatchStep, file, folder, strip, reversed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProjectCommands, folder, build, test, outputs, results, time_limit)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrialPlan, commands, overrides, variables, unset_variables, commit,
                                   repository, patches, runs, logs_reads, sandbox)
// NOLINTEND

namespace {

constexpr int saved_version = 1;

nlohmann::json versioned(nlohmann::json json) {
  json["version"] = saved_version;
  return json;
}

/// Paths and commands need not be UTF-8, as JSON's strings must. So other bytes are saved as %ff.
void recode_strings(nlohmann::json& json, std::string (*recode)(std::string_view)) {
  if (json.is_string()) json = recode(json.get_ref<const std::string&>());
  if (!json.is_structured()) return;
  for (auto& inner : json) recode_strings(inner, recode);
}

std::string percent_encoded(std::string_view bytes) {
  std::string text;
  for (const unsigned char byte : bytes)
    text += byte == '%' || byte > 127 ? format("%{:02x}", byte) : std::string(1, static_cast<char>(byte));
  return text;
}

std::string percent_decoded(std::string_view text) {
  static const Pattern escape("%([0-9a-f]{2})");
  return escape.replace(text, [](const Match& match) {
    return std::string(1, static_cast<char>(std::stoi(std::string(match[1]), nullptr, 16)));
  });
}

std::string packed(nlohmann::json json) {
  recode_strings(json, percent_encoded);
  return versioned(std::move(json)).dump();
}

nlohmann::json unpacked(std::string_view text) {
  nlohmann::json json = parse_saved_json(text);
  recode_strings(json, percent_decoded);
  return json;
}

template <typename Value, typename Read>
Result<Value> value_in(Read read) {
  try {
    const nlohmann::json json = read();
    if (json.at("version") != saved_version) return fail("another version of warpmend saved it");
    return json.get<Value>();
  } catch (const std::exception& error) {
    return fail(format("what was saved is damaged: {}", reason_of(error)));
  }
}

}  // namespace

std::string pack(const CompilerOverride& overrides) { return packed(overrides); }
std::string pack(const TrialPlan& plan) { return packed(plan); }

Result<CompilerOverride> unpack_override(std::string_view bytes) {
  return value_in<CompilerOverride>([&] { return unpacked(bytes); });
}

Result<TrialPlan> unpack_plan(std::string_view bytes) {
  return value_in<TrialPlan>([&] { return unpacked(bytes); });
}

std::string record_text(const TrialRecord& record) {
  return versioned(record).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

Result<TrialRecord> read_record(std::string_view text) {
  auto record = value_in<TrialRecord>([&] { return parse_saved_json(text); });
  if (record &&
      (record->failed_runs < 0 || record->failed_runs > record->runs || record->runs > most_test_runs))
    return fail("what was saved is damaged: its counts of runs do not fit");
  return record;
}

}  // namespace warpmend
