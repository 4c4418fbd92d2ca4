#include "trial/saved_forms.hpp"

#include "util/format.hpp"
#include "util/json.hpp"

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

std::string packed(const nlohmann::json& json) {
  std::string bytes;
  nlohmann::json::to_cbor(versioned(json), bytes);
  return bytes;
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
  return value_in<CompilerOverride>([&] { return parse_saved_cbor(bytes); });
}

Result<TrialPlan> unpack_plan(std::string_view bytes) {
  return value_in<TrialPlan>([&] { return parse_saved_cbor(bytes); });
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
