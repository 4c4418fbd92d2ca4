#include "commands/validate/built_suite.hpp"

#include "commands/validate/validation_json.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

constexpr int build_version = 1;

BuiltTest test_in(const Json& json) {
  const std::string name = json.at("name");
  auto manifest = TestManifest::parse(json.at("group"), name, json.at("manifest"), name + "/test.toml");
  if (!manifest) throw Malformed(manifest.error().message);
  const auto folders = json.at("library_folders").get<Strings>();
  BuiltTest test{std::move(*manifest),
                 outcome_in(json),
                 trials_in(json.at("variants")),
                 {folders.begin(), folders.end()}};
  for (const auto& trial : test.trials) {
    if (trial.outcome.passed() && !is_plain_name(trial.program))
      throw Malformed(format("{} names a program outside its folder", name));
  }
  if (test.obstacle.passed() &&
      (test.trials.empty() || test.trials.front().variant != BuildVariant::optimised))
    throw Malformed(format("{} has no optimised build", name));
  return test;
}

BuiltSuite suite_in(std::string_view text, const Path& folder) {
  try {
    const auto json = parse_saved_json(text);
    if (json.at("version") != build_version)
      throw Malformed(format("this warpmend reads version {} of it: build again", build_version));
    return {folder, toolchain_in(json.at("toolchain")), json.at("cuda_major"),
            mapped(json.at("tests"), test_in)};
  } catch (const Json::exception& problem) {
    throw Malformed(format("it is damaged ({})", reason_of(problem)));
  }
}

}  // namespace

Result<> BuiltSuite::save() const {
  const auto test_json = [](const BuiltTest& test) {
    Json json{{"name", test.manifest.name}, {"group", test.manifest.group}, {"manifest", test.manifest.text}};
    add_outcome(json, test.obstacle);
    json["variants"] = trials_json(test.trials);
    json["library_folders"] = Strings(test.library_folders.begin(), test.library_folders.end());
    return json;
  };
  const Json json{{"version", build_version},
                  {"toolchain", toolchain_json(toolchain)},
                  {"cuda_major", cuda_major},
                  {"tests", mapped(tests, test_json)}};
  return write_file(folder / "build.json", json.dump(1, ' ', false, Json::error_handler_t::replace));
}

Result<BuiltSuite> BuiltSuite::parse(std::string_view text, const Path& folder) {
  return parse_guarded([&] { return suite_in(text, folder); }).map_error([&](const Error& error) {
    return error.within("cannot read " + (folder / "build.json").string());
  });
}

Result<std::vector<BuiltSuite>> BuiltSuite::load_all(const Path& folder) {
  auto files = glob_in(folder, "build.json");
  if (files.empty()) files = glob_in(folder, "*/build.json");
  if (files.empty())
    return fail(format("{} holds nothing from `warpmend validate --build-only`", folder.string()));
  std::vector<BuiltSuite> suites;
  for (const auto& file : files) {
    auto suite = read_file(file).and_then([&](const auto& text) { return parse(text, file.parent_path()); });
    if (!suite) return fail(suite.error());
    if (suite->tests.empty())
      return fail(format("the build in {} was not finished", file.parent_path().string()));
    suites.push_back(std::move(*suite));
  }
  return suites;
}

}  // namespace warpmend
