#include "commands/matrix/cell_store.hpp"

#include <algorithm>

#include "os/cache_files.hpp"
#include "os/lock.hpp"
#include "trial/saved_forms.hpp"
#include "util/digest.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

void drop_unused(const Path& folder) {
  static const Pattern ours(R"([0-9a-f]{32}(?:\.patch|\.tasks)?)");
  for (const auto& entry : list_folder(folder)) {
    if (ours.matches_whole(entry.filename().native())) drop_if_unused(entry);
  }
}

/// A name that ends with a slash is a folder whose entries were read.
std::string state_of(const std::string& name) {
  if (!is_folder(name)) return is_file(name) ? stamp_of(name) : "";
  Strings entries{"folder"};
  for (const auto& entry : name.ends_with('/') ? list_folder(name) : Paths()) {
    if (!entry.filename().native().starts_with("warpmend-")) entries.push_back(entry.filename());
  }
  return digest_of(entries);
}

}  // namespace

Result<TrialRecord> JobFolder::build(ProjectTrial& trial) const {
  return make_folders(path_)
      .and_then([&] { return write_file(path_ / "started", ""); })
      .and_then([&] { return trial.build(); })
      .and_then([&](const TrialStep& step) {
        return write_file(build_log(), step.log).map([&] {
          return TrialRecord{.build_problem = step.problem,
                             .compiles = step.sources.size(),
                             .seconds = step.seconds,
                             .may_be_transient = !step.passed() && step.may_be_transient,
                             .sandbox = trial.sandbox().kind()};
        });
      });
}

Result<TrialRecord> JobFolder::test(ProjectTrial& trial, TrialRecord record, int runs,
                                    const std::string& gpus) const {
  for (; record.runs < runs; ++record.runs) {
    const auto step = trial.test(outputs(record.runs), gpus);
    if (!step) return fail(step.error());
    if (record.failed_runs == 0) {
      if (const auto written = write_file(test_log(), step->log); !written) return fail(written.error());
      record.test_problem = step->problem;
    }
    record.failed_runs += step->passed() ? 0 : 1;
    record.may_be_transient = record.may_be_transient || (!step->passed() && step->may_be_transient);
    record.compiles += step->sources.size();
    record.seconds += step->seconds;
    merge_cases(record.cases, step->cases);
  }
  return record;
}

Result<> JobFolder::finish(const ProjectTrial& trial, const TrialRecord& record) const {
  // Without the list, the result counts for this run alone.
  if (const auto reads = trial.outside_reads())
    std::ignore = write_file(path_ / "reads", join(*reads, {"\0", 1}));
  return write_file(result_file(), record_text(record));
}

bool JobFolder::has_same_inputs() const {
  const auto list = read_file(path_ / "reads", 256 * mebibyte);
  if (!list) return false;
  auto names = split(*list, {"\0", 1});
  std::erase_if(names, [&](const std::string& name) { return is_within(name, path_.parent_path()); });
  const auto state = digest_of(mapped(names, state_of));
  if (const auto noted = read_file(path_ / "inputs")) return *noted == state;
  const auto has_changed = [&](const std::string& name) {
    return is_file(name) && changed_after(name, path_ / "started");
  };
  return std::ranges::none_of(names, has_changed) && write_file(path_ / "inputs", state);
}

Result<CellStore> CellStore::open(const ProjectSettings& settings, const Environment& environment,
                                  Progress& progress) {
  const auto parent = settings.has("store") ? absolute_from(settings.folder(), settings.text("store"))
                                            : cache_folder(environment) / "matrix";
  if (!parent.is_absolute()) return fail("set HOME, or name a folder for finished cells with --store");
  const auto folder = real_path(parent) / digest_of({settings.folder()}).substr(0, 16);
  if (const auto made = make_folders(folder); !made)
    return fail(
        settings.error("store", made.error().message + "; --store names the folder for finished cells"));
  auto lock = wait_for_lock(folder / "lock", "another run on this project", progress);
  if (!lock) return fail(lock.error());
  drop_unused(folder);
  return CellStore(folder, std::move(*lock));
}

std::optional<TrialRecord> CellStore::result(const std::string& key) const {
  auto record = read_file(job(key).result_file(), 256 * mebibyte).and_then(read_record);
  if (!record) return std::nullopt;
  mark_as_used(folder_ / key);
  return std::move(*record);
}

bool CellStore::is_current(const std::string& key) const {
  const auto record = result(key);
  return record && !record->may_be_transient && job(key).has_same_inputs();
}

}  // namespace warpmend
