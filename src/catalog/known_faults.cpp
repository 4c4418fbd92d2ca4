#include "catalog/known_faults.hpp"

#include "catalog/data_files.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

VersionRange range_in(const DataTable& table, std::string_view key) {
  if (!table.has(key)) return {};
  const auto ends = table.texts(key);
  const auto is_sound = [](const std::string& end) { return end.empty() || Version::parse(end); };
  if (ends.size() == 2 && std::ranges::all_of(ends, is_sound))
    return {Version::parse(ends[0]), Version::parse(ends[1])};
  table.complain(key, format(R"(`{}` must be two versions, such as ["12.1", "12.4"])", key));
  return {};
}

Cause cause_in(const DataTable& table) {
  const auto cause = cause_from_id(table.text("cause"));
  if (!cause) table.complain("cause", format("`{}` is not a cause", table.text("cause")));
  return cause.value_or(Cause{});
}

BadPair read_pair(const DataTable& table) {
  table.allow_only({"id", "cause", "cuda", "gcc", "glibc", "processor", "header", "declares", "symptom",
                    "good_cuda", "otherwise", "source", "unverified"});
  return {.id = table.text("id"),
          .cause = cause_in(table),
          .cuda = range_in(table, "cuda"),
          .gcc = range_in(table, "gcc"),
          .glibc = range_in(table, "glibc"),
          .processor = table.text_or("processor", ""),
          .header = table.text_or("header", ""),
          .declares = table.text_or("declares", ""),
          .symptom = table.text("symptom"),
          .good_cuda = table.version_if_any("good_cuda"),
          .otherwise = table.text_or("otherwise", ""),
          .source = table.text("source"),
          .unverified = table.text_or("unverified", "")};
}

CompilerBug read_bug(const DataTable& table) {
  table.allow_only({"id", "compiler", "versions", "cause", "warn_on", "effect", "remedy", "source"});
  CompilerBug bug{.id = table.text("id"),
                  .compiler = table.text("compiler"),
                  .versions = range_in(table, "versions"),
                  .cause = cause_in(table),
                  .effect = table.text("effect"),
                  .remedy = table.text("remedy"),
                  .source = table.text("source")};
  if (!has(Strings{"nvcc", "nvhpc", "gcc", "clang"}, bug.compiler)) {
    table.complain("compiler", "`compiler` must be nvcc, nvhpc, gcc or clang");
  }
  for (const auto& text : table.texts("warn_on")) {
    const auto arch = Arch::parse(text);
    if (!arch) table.complain("warn_on", format("`{}` is not an architecture such as sm_86", text));
    bug.warn_on.push_back(arch.value_or(Arch{}));
  }
  return bug;
}

template <typename Entry>
Result<> load_entries(std::string_view file_name, std::string_view key, const DataFolders& folders,
                      Entry (*read)(const DataTable&), std::vector<Entry>& entries) {
  return load_data(file_name, folders, [&](const DataTable& file) {
    for (const auto& table : file.tables(key)) {
      auto entry = read(table);
      std::erase_if(entries, [&](const Entry& old) { return old.id == entry.id; });
      entries.push_back(std::move(entry));
    }
  });
}

}  // namespace

bool VersionRange::holds(const std::optional<Version>& version) const {
  if (!version) return is_everything();
  return (!first || *version >= *first) && (!first_after || *version < *first_after);
}

Result<KnownFaults> KnownFaults::load(const DataFolders& folders) {
  KnownFaults faults;
  return load_entries("bad-pairs.toml", "pair", folders, read_pair, faults.pairs)
      .and_then([&] { return load_entries("compiler-bugs.toml", "bug", folders, read_bug, faults.bugs); })
      .map([&] { return std::move(faults); });
}

}  // namespace warpmend
