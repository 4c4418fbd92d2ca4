#include "commands/validate/suite.hpp"

#include <algorithm>

#include "util/embedded.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {

std::span<const EmbeddedFile> built_in_suite();

namespace {

constexpr int deepest_folder = 8;

Result<> read_tree(const Path& folder, const std::string& prefix, int depth, SourceFiles& files) {
  if (depth > deepest_folder)
    return fail(format("{} lies more than {} folders deep", folder.string(), deepest_folder));
  for (const auto& entry : list_folder(folder)) {
    const auto name = entry.filename().string();
    if (name.starts_with('.')) continue;
    auto read = is_folder(entry)
                    ? read_tree(entry, prefix + name + "/", depth + 1, files)
                    : read_file(entry).map([&](std::string text) { files[prefix + name] = std::move(text); });
    if (!read) return read;
  }
  return {};
}

Result<SourceFiles> read_suite_folder(const Path& folder) {
  SourceFiles files;
  auto parts = test_groups();
  parts.emplace_back("include");
  for (const auto& part : parts) {
    if (const auto read = read_tree(folder / part, part + "/", 0, files); !read) return fail(read.error());
  }
  if (!files.empty()) return files;
  return fail(
      format("{} holds no tests: each is a folder in its bugs/, features/ or workloads/", folder.string()));
}

Result<> add_tests(Suite& suite, const SourceFiles& files, const Path& origin) {
  std::map<std::pair<std::string, std::string>, SourceFiles> by_test;
  for (const auto& [path, content] : files) {
    const auto parts = split(path, "/");
    if (parts.front() == "include") {
      suite.includes[path.substr(parts[0].size() + 1)] = content;
    } else if (parts.size() > 2) {
      by_test[{parts[0], parts[1]}][path.substr(parts[0].size() + parts[1].size() + 2)] = content;
    }
  }
  Strings names;
  for (auto& [key, own] : by_test) {
    const auto folder = origin / key.first / key.second;
    if (!own.contains("test.toml")) return fail(format("{} has no test.toml", folder.string()));
    if (has(names, key.second))
      return fail(format("{}: another group has a test of this name", folder.string()));
    names.push_back(key.second);
    auto manifest = TestManifest::parse(key.first, key.second, own["test.toml"], folder / "test.toml");
    if (!manifest) return fail(manifest.error());
    std::erase_if(suite.tests, [&](const SuiteTest& test) { return test.manifest.name == manifest->name; });
    suite.tests.push_back({std::move(*manifest), std::move(own)});
    const auto sources = suite.tests.back().sources();
    // nvcc hands the names to a shell.
    if (sources.empty() || !std::ranges::all_of(sources, is_plain_name))
      return fail(
          format("{} needs .cu or .cpp files, named with letters, digits and dashes", folder.string()));
  }
  return {};
}

}  // namespace

Strings SuiteTest::sources() const {
  Strings names;
  for (const auto& [name, content] : files) {
    if (!contains(name, "/") && (name.ends_with(".cu") || name.ends_with(".cpp"))) names.push_back(name);
  }
  return names;
}

Result<Suite> Suite::load(const Paths& folders, const Strings& only) {
  SourceFiles built_in;
  for (const auto& file : built_in_suite()) built_in.emplace(file.name, file.content);
  Suite suite;
  auto loaded = add_tests(suite, built_in, "suite");
  for (const auto& folder : folders) {
    if (loaded)
      loaded = read_suite_folder(folder).and_then(
          [&](const auto& files) { return add_tests(suite, files, folder); });
  }
  if (loaded)
    loaded = check_selection(only, mapped(suite.tests, [](const auto& test) { return test.manifest.name; }));
  if (!loaded) return fail(loaded.error());
  std::erase_if(suite.tests, [&](const auto& test) {
    return !is_selected(only, test.manifest.group, test.manifest.name);
  });
  std::ranges::sort(suite.tests, {}, &SuiteTest::folder);
  return suite;
}

bool is_built_in_suite(const Path& folder) {
  const auto files = read_suite_folder(folder);
  return files && std::ranges::all_of(*files, [](const auto& file) {
           return std::ranges::any_of(built_in_suite(), [&](const EmbeddedFile& own) {
             return own.name == file.first && own.content == file.second;
           });
         });
}

Result<> write_files(const SourceFiles& files, const Path& folder) {
  for (const auto& file : files) {
    const auto path = folder / file.first;
    auto written = make_folders(path.parent_path()).and_then([&] { return write_file(path, file.second); });
    if (!written) return written;
  }
  return {};
}

Result<> Suite::write_to(const Path& folder) const {
  auto written = write_files(includes, folder / "include");
  for (const auto& test : tests) {
    if (written) written = write_files(test.files, folder / test.folder());
  }
  return written;
}

}  // namespace warpmend
