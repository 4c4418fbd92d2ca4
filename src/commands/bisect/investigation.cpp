#include "commands/bisect/investigation.hpp"

#include <algorithm>
#include <bit>

#include "commands/bisect/flag_changes.hpp"
#include "commands/bisect/history.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

std::size_t halvings(std::size_t count) { return std::bit_width(count); }

BisectSide with_flags(BisectSide side, Strings flags) {
  side.flags = std::move(flags);
  return side;
}

bool have_same_compilers(const BisectSide& one, const BisectSide& other) {
  return with_flags(one, {}).choice() == with_flags(other, {}).choice();
}

/// A newer runtime serves older objects, but not the other way round.
bool is_newer(const BisectSide& one, const BisectSide& other) {
  if (!one.toolchain || !other.toolchain) return false;
  const auto& [first, second] = std::tie(*one.toolchain, *other.toolchain);
  if (first.toolkit && second.toolkit && first.toolkit->version != second.toolkit->version)
    return first.toolkit->version > second.toolkit->version;
  return first.host.family == second.host.family && first.host.version > second.host.version;
}

Paths picked(const Paths& sources, const Subset& numbers) {
  return mapped(numbers, [&](std::size_t number) { return sources[number]; });
}

bool is_cuda(const Path& source) { return source.extension() == ".cu" || source.extension() == ".ptx"; }

std::string why_unfinished(const Culprits& culprits) {
  if (culprits.end == CulpritsEnd::elsewhere)
    return "It fails with every object from the good side, so the fault is in the configure step, the link "
           "or a library.";
  if (culprits.end == CulpritsEnd::too_many)
    return format("The search for files stopped after {}; there are more.",
                  counted(culprits.groups.size(), "culprit"));
  return "Some mixtures of the two sides' objects do not build, so not every file could be cleared.";
}

}  // namespace

/// Whether it builds and passes, which is more than lacking the fault that is sought.
bool Investigation::works(const Probe& probe) {
  if (retries_->ask(probe) != Reply::passes) return false;
  retries_->rely_on(probe);
  return bench_->observation(probe).symptom == Symptom::none;
}

void Investigation::confirm_ends() {
  works(bench_->probe(good_));
  if (report_->symptom == Symptom::build_failed) return;
  retries_->check_steady(bench_->probe(bad_), 4);
  retries_->check_steady(bench_->probe(good_), 2);
}

Result<> Investigation::narrow_commits(const Repository& repository) {
  const auto ask = [&](const std::string& commit, std::size_t left) {
    auto side = bad_;
    side.commit = commit;
    bench_->expect(halvings(left));
    return retries_->ask(bench_->probe(side));
  };
  return find_first_bad_commit(repository, good_.commit, bad_.commit, ask)
      .map([&](const FirstBadCommit& found) {
        good_.commit = found.good.back();
        bad_.commit = found.commit;
        confirm_ends();
        auto& culprit = report_->culprit;
        if (found.untested.empty()) {
          culprit.commit = found.commit;
          culprit.commit_title = repository.title(found.commit);
          return;
        }
        culprit.candidates = found.untested;
        culprit.candidates.push_back(found.commit);
        report_->notes.push_back(
            format("It fails from {} on, but {} before that could not be built or tested.",
                   repository.title(found.commit), counted(found.untested.size(), "commit")));
      });
}

void Investigation::drop_needless_difference() {
  if (have_same_compilers(good_, bad_) || good_.flags == bad_.flags) return;
  if (fails(with_flags(good_, bad_.flags))) {
    bad_.toolchain = good_.toolchain;
  } else if (fails(with_flags(bad_, good_.flags))) {
    bad_.flags = good_.flags;
  }
}

void Investigation::narrow_toolchains() {
  const auto between = supply_->between(*good_.toolchain, *bad_.toolchain);
  std::vector<BisectSide> sides(between.size() + 2, bad_);
  sides.front().toolchain = good_.toolchain;
  bench_->expect(halvings(between.size()) + halvings(bench_->sources().size()) + 4);
  const auto ask = [&](std::size_t place) {
    const auto toolchain = supply_->get(between[place - 1]);
    if (!toolchain)
      add_unique(report_->notes,
                 format("Left out {}: {}.", between[place - 1].text(), toolchain.error().message));
    if (!toolchain) return Reply::untestable;
    const auto& chosen = **toolchain;
    if (chosen.toolkit && !chosen.host_leads && why_refused(*chosen.toolkit, chosen.host))
      return Reply::untestable;
    sides[place].toolchain = *toolchain;
    return retries_->ask(bench_->probe(sides[place]));
  };
  const auto [last_good, first_bad] = find_boundary({0, sides.size() - 1}, ask, sides.size());
  good_.toolchain = sides[last_good].toolchain;
  bad_.toolchain = sides[first_bad].toolchain;
  works(bench_->probe(sides[last_good]));

  auto& culprit = report_->culprit;
  culprit.toolchain = bad_.toolchain->name;
  culprit.last_good_toolchain = undoing_.toolchain = good_.toolchain->name;
  for (auto place = last_good + 1; place < first_bad; ++place)
    culprit.candidates.push_back(between[place - 1].text());
  if (!culprit.candidates.empty())
    report_->notes.push_back(
        format("The fault may begin with {}, which could not be tested.", list_in_words(culprit.candidates)));
  if (const auto absent = supply_->absent_between(*good_.toolchain, *bad_.toolchain); !absent.empty()) {
    report_->notes.push_back(
        format("The fault may begin with CUDA {}, which --allow-install would fetch and try.",
               replace_all(list_in_words(absent, 8), " and ", " or ")));
  }
}

void Investigation::narrow_flags() {
  good_.toolchain = bad_.toolchain;
  const FlagChanges changes(good_.flags, bad_.flags);
  undoing_ = {.flags = good_.flags, .dropped_flags = bad_.flags};
  bench_->expect(halvings(changes.size()) + halvings(bench_->sources().size()) + 3);
  const auto found = changes.size() == 0
                         ? Culprits{.end = CulpritsEnd::elsewhere}
                         : find_culprits(
                               changes.size(),
                               [&](const Subset& taken) {
                                 return bench_->probe(with_flags(bad_, changes.flags_with(taken)));
                               },
                               *retries_);
  auto& culprit = report_->culprit;
  if (changes.size() == 0)
    culprit.flags = mapped(flag_groups(bad_.flags), [](const Strings& option) { return join(option, " "); });
  for (const auto number : found.all()) {
    const auto& change = changes[number];
    if (change.bad.empty()) culprit.missing_flags.push_back(join(change.good, " "));
    if (!change.bad.empty()) culprit.flags.push_back(join(change.bad, " "));
  }
  if (found.end != CulpritsEnd::all_found) {
    report_->notes.emplace_back(
        "The flags could not all be told apart: their order matters, or some mixtures do not build.");
    return;
  }
  good_.flags = changes.flags_with(complement(found.to_undo, changes.size()));
  undoing_ = {};
  for (const auto number : found.to_undo) {
    append(undoing_.flags, changes[number].good);
    append(undoing_.dropped_flags, changes[number].bad);
  }
}

void Investigation::narrow_files() {
  const auto sources = bench_->sources();
  if (sources.empty()) {
    report_->notes.emplace_back(
        "No compile was seen, so no file can be blamed. The build must compile from a fresh checkout, "
        "outside a "
        "container.");
    return;
  }
  const bool good_side_links = is_newer(good_, bad_);
  const auto probe_with = [&](const Subset& bad_files) {
    if (bad_files.size() == sources.size()) return bench_->probe(bad_);
    return bench_->probe(
        good_side_links ? Mixture{good_, bad_, picked(sources, bad_files)}
                        : Mixture{bad_, good_, picked(sources, complement(bad_files, sources.size()))},
        format("{} of {} from the bad side", bad_files.size(), counted(sources.size(), "file")));
  };
  bench_->expect(halvings(sources.size()) + 2);
  const auto found = find_culprits(sources.size(), probe_with, *retries_);
  const auto names = [&](const Subset& numbers) {
    return mapped(picked(sources, numbers), [&](const Path& source) { return bench_->name_of(source); });
  };
  files_ = picked(sources, found.all());
  report_->culprit.files = names(found.all());
  report_->culprit.file_groups = mapped(found.groups, names);
  if (found.end != CulpritsEnd::all_found) {
    report_->notes.push_back(why_unfinished(found));
  } else if (works(probe_with(complement(found.to_undo, sources.size())))) {
    undoing_.files = names(found.to_undo);
  }
}

/// An older ptxas refuses newer PTX, so the older side's front end always goes with the newer side's ptxas.
void Investigation::find_stage(const BisectSide& last_good) {
  const auto& [good, bad] = std::tie(*last_good.toolchain, *bad_.toolchain);
  if (!good.toolkit || !bad.toolkit || good.host_leads || bad.host_leads ||
      good.toolkit->nvcc == bad.toolkit->nvcc)
    return;
  if (!files_.empty() && std::ranges::none_of(files_, is_cuda)) return;
  const bool bad_is_newer = !is_newer(last_good, bad_);
  const auto& newer = bad_is_newer ? bad_ : last_good;
  auto crossed = bad_is_newer ? last_good : bad_;
  crossed.ptxas = newer.toolchain->toolkit->nvcc.parent_path() / "ptxas";
  // The other files are innocent, and their objects are at hand.
  const auto probe = bench_->probe(
      undoing_.files.empty() ? Mixture{crossed} : Mixture{newer, crossed, files_},
      format("the PTX of {} with the ptxas of {}", crossed.toolchain->name, newer.toolchain->name));
  const auto reply = retries_->ask(probe);
  if (reply == Reply::untestable) {
    report_->notes.emplace_back(
        "The stage is not known: one side's PTX does not build with the other's ptxas.");
    return;
  }
  if (reply == Reply::passes) retries_->rely_on(probe);
  report_->culprit.stage = (reply == Reply::fails) == bad_is_newer ? "ptxas" : "front-end";
}

/// On the toolchain that the user called bad, which is the one they want to use.
void Investigation::find_workaround() {
  report_->workaround = undoing_;
  if (undoing_.toolchain.empty() || undoing_.files.empty()) return;
  auto files = files_;
  std::erase_if(files, [&](const Path& file) { return !has(undoing_.files, bench_->name_of(file)); });
  std::vector<Strings> attempts;
  if (std::ranges::any_of(files, is_cuda)) {
    attempts.push_back(report_->culprit.stage == "front-end" ? Strings{"-Xcicc", "-O0"}
                                                             : Strings{"-Xptxas", "-O0"});
  }
  if (report_->culprit.stage != "ptxas") attempts.push_back({"-O0"});
  for (const auto& flags : attempts) {
    auto tamed = users_bad_;
    append(tamed.flags, flags);
    const BisectWorkaround workaround{.files = undoing_.files, .flags = flags};
    const auto probe = bench_->probe({users_bad_, tamed, files},
                                     format("{} for {}", join(flags, " "), list_in_words(undoing_.files)));
    if (!works(probe)) continue;
    report_->workaround = workaround;
    return;
  }
}

void Investigation::narrow_compiles() {
  drop_needless_difference();
  std::optional<BisectSide> last_good;
  if (!have_same_compilers(good_, bad_)) {
    narrow_toolchains();
    last_good = with_flags(good_, bad_.flags);
  }
  if (good_.flags != bad_.flags) narrow_flags();
  narrow_files();
  if (last_good) find_stage(*last_good);
  const auto& culprit = report_->culprit;
  auto flags = culprit.flags;
  append(flags, culprit.missing_flags);
  const auto is_for_ptxas = [](const std::string& flag) {
    return flag.starts_with("-Xptxas") || flag.starts_with("--ptxas-options");
  };
  if (!last_good && !flags.empty() && std::ranges::all_of(flags, is_for_ptxas))
    report_->culprit.stage = "ptxas";
  if (files_.empty()) confirm_ends();
  if (!undoing_.files.empty() || works(bench_->probe(good_))) find_workaround();
}

}  // namespace warpmend
