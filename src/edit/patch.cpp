#include "edit/patch.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/shell_quote.hpp"
#include "util/text.hpp"

namespace warpmend {
namespace {

// One line of context keeps the command short, and is the least that `git apply` takes.
constexpr std::size_t context = 1;

using Lines = std::vector<std::string_view>;

struct DiffLine {
  char mark;
  std::string_view text;
};

Lines lines_with_endings(std::string_view text) {
  return mapped(lines_of(text), [&](std::string_view line) {
    return text.substr(line.data() - text.data(), line.size() + 1);
  });
}

/// The fewest lines to skip on each side until they agree again. Our edits are small, so this is near.
std::pair<std::size_t, std::size_t> next_agreement(std::span<const std::string_view> before,
                                                   std::span<const std::string_view> after) {
  for (std::size_t distance = 0; distance < std::min<std::size_t>(before.size() + after.size(), 200);
       ++distance) {
    for (std::size_t removed = 0; removed <= distance && removed < before.size(); ++removed) {
      const auto added = distance - removed;
      if (added < after.size() && before[removed] == after[added]) return {removed, added};
    }
  }
  return {before.size(), after.size()};
}

std::vector<DiffLine> compare_lines(std::span<const std::string_view> before,
                                    std::span<const std::string_view> after) {
  std::vector<DiffLine> diff;
  while (!before.empty() || !after.empty()) {
    auto [removed, added] = next_agreement(before, after);
    for (const auto line : before.first(removed)) diff.push_back({'-', line});
    for (const auto line : after.first(added)) diff.push_back({'+', line});
    if (removed + added == 0) {
      diff.push_back({' ', before.front()});
      removed = added = 1;
    }
    before = before.subspan(removed);
    after = after.subspan(added);
  }
  return diff;
}

std::string hunk_text(std::span<const DiffLine> earlier, std::span<const DiffLine> hunk) {
  const auto range = [&](char other_side) {
    const auto on_this_side = [&](const DiffLine& line) { return line.mark != other_side; };
    const auto count = std::ranges::count_if(hunk, on_this_side);
    return format("{},{}", std::ranges::count_if(earlier, on_this_side) + (count > 0 ? 1 : 0), count);
  };
  auto text = format("@@ -{} +{} @@\n", range('+'), range('-'));
  for (const auto& line : hunk) {
    text += format("{}{}{}", line.mark, line.text,
                   line.text.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
  }
  return text;
}

std::string hunks(const EditedFile& file) {
  const auto diff = compare_lines(lines_with_endings(file.before), lines_with_endings(file.after));
  std::vector<bool> shown(diff.size());
  for (std::size_t i = 0; i < diff.size(); ++i) {
    if (diff[i].mark == ' ') continue;
    for (auto near = i - std::min(i, context); near <= i + context && near < diff.size(); ++near)
      shown[near] = true;
  }
  std::string text;
  for (std::size_t start = 0, end = 0; start < diff.size(); start = end + 1) {
    for (end = start; end < diff.size() && shown[end];) ++end;
    if (end > start)
      text += hunk_text(std::span(diff).first(start), std::span(diff).subspan(start, end - start));
  }
  return text;
}

/// patch reads a C string where a name has anything that would end it.
std::string diff_name(const std::string& name) {
  if (printable(name) == name && name.find_first_of(" \"\\") == std::string::npos) return name;
  std::string quoted = "\"";
  for (const char c : name) {
    const auto byte = static_cast<unsigned char>(c);
    quoted +=
        byte < 0x20 || byte > 0x7E || c == '"' || c == '\\' ? format("\\{:03o}", byte) : std::string(1, c);
  }
  return quoted + "\"";
}

}  // namespace

std::string unified_diff(const EditedFiles& files, const Path& base) {
  std::string diff;
  for (const auto& [path, file] : files) {
    if (file.before == file.after) continue;
    const auto name = path.lexically_relative(base).string();
    diff += format("--- {}\n+++ {}\n{}", diff_name("a/" + name), diff_name("b/" + name), hunks(file));
  }
  return diff;
}

Path patch_base(const EditedFiles& files, Path folder) {
  for (const auto& [path, file] : files) {
    while (!is_within(path, folder) && folder.has_relative_path()) folder = folder.parent_path();
  }
  return folder;
}

std::string inline_patch_command(const EditedFiles& files, const Path& folder,
                                 const Environment& environment) {
  const auto base = patch_base(files, folder);
  const auto diff = unified_diff(files, base);
  Strings print{"printf", "%b\\n"};
  append(print, mapped(lines_of(diff), printf_escaped));

  const bool use_git = !find_program("patch", environment) && find_program("git", environment);
  // With no repository in sight, git takes the paths from where it runs, as patch does.
  Strings apply = use_git ? Strings{"git", "--git-dir=/dev/null"} : Strings{"patch", "-Np1"};
  if (base != folder) append(apply, {use_git ? "-C" : "-d", base.lexically_relative(folder)});
  if (use_git) apply.emplace_back("apply");
  if (!use_git && contains(diff, "\r")) apply.emplace_back("--binary");
  return shell_join(print) + " | " + shell_join(apply);
}

Result<> apply_edits(const EditedFiles& files) {
  for (const auto& [path, file] : files) {
    if (read_file(path).value_or("") != file.before)
      return fail(format("{} has changed since the patch was made", path.string()));
  }
  for (auto next = files.begin(); next != files.end(); ++next) {
    auto written = write_file(next->first, next->second.after);
    if (written) continue;
    for (auto done = files.begin(); done != next; ++done) {
      if (!write_file(done->first, done->second.before))
        written.error().message += "; " + done->first.string() + " stays patched";
    }
    return written;
  }
  return {};
}

}  // namespace warpmend
