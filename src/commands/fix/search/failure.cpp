#include "commands/fix/search/failure.hpp"

#include <algorithm>
#include <array>

#include "util/lists.hpp"
#include "util/pattern.hpp"

namespace warpmend {
namespace {

/// Without paths and numbers, which differ between attempts.
std::string gist_of(std::string_view line) {
  static const Pattern varying(R"([^\s"']*/|\d+)");
  return varying.replace(trim(line), [](const Match&) { return ""; });
}

}  // namespace

Strings subjects_of(const Fault& fault) {
  const auto& clues = fault.clues;
  const std::string cause(id_of(fault.finding.cause));
  // These are one fault however their messages vary.
  if (has(std::array{Cause::host_compiler_unsupported, Cause::host_libc_unsupported,
                     Cause::build_out_of_memory, Cause::compiler_crash, Cause::arch_undetected},
          fault.finding.cause)) {
    return {cause + clues.part};
  }
  if (!clues.includes.empty()) {
    return mapped(clues.includes, [](const MissingInclude& each) {
      return Path(each.file).filename().string() + " " + each.header;
    });
  }
  auto subjects = mapped(clues.rejected_archs, &Arch::sm);
  for (const auto& one : {clues.rejected_flag, clues.header, clues.program}) {
    if (!one.empty()) subjects.push_back(one);
  }
  if (subjects.empty()) subjects = clues.names;
  if (subjects.empty() && !fault.finding.evidence.empty())
    subjects = {gist_of(fault.finding.evidence.front().text)};
  return subjects.empty() ? Strings{cause} : subjects;
}

std::size_t Failure::error_count() const {
  std::size_t count = 0;
  for (const auto& fault : faults) count += std::max<std::size_t>(fault.finding.count, 1);
  return count;
}

bool Failure::still_has(const Fault& fault) const {
  const auto wanted = subjects_of(fault);
  return std::ranges::any_of(faults, [&](const Fault& other) {
    // A name that failed to compile and now fails to link is a new fault.
    const auto at_link = [](const Fault& f) {
      return f.finding.cause == Cause::device_link || f.finding.cause == Cause::library_missing;
    };
    if (other.finding.cause != fault.finding.cause && (at_link(fault) || at_link(other))) return false;
    if (other.clues.wanted_flags != fault.clues.wanted_flags && other.finding.rule != fault.finding.rule)
      return false;
    return std::ranges::any_of(subjects_of(other), [&](const auto& each) { return has(wanted, each); });
  });
}

}  // namespace warpmend
