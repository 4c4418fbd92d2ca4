#include "edit/patch.hpp"

#include <algorithm>
#include <dtl/dtl.hpp>
#include <span>
#include <vector>

#include "util/compress.hpp"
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

std::vector<DiffLine> compare_lines(std::string_view before, std::string_view after) {
  dtl::Diff<std::string_view> comparison(lines_with_endings(before), lines_with_endings(after));
  comparison.compose();
  auto diff = mapped(comparison.getSes().getSequence(), [](const auto& step) {
    return DiffLine{"- +"[step.second.type - dtl::SES_DELETE], step.first};
  });
  // Within a change, the old lines come first.
  for (auto start = diff.begin(); start != diff.end();) {
    const auto end = std::ranges::find(start, diff.end(), ' ', &DiffLine::mark);
    std::stable_partition(start, end, [](const DiffLine& line) { return line.mark == '-'; });
    start = end == diff.end() ? end : end + 1;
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
  const auto diff = compare_lines(file.before, file.after);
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
    diff += format("--- {}\n+++ {}\n{}", file.is_new ? "/dev/null" : diff_name("a/" + name),
                   diff_name("b/" + name), hunks(file));
  }
  return diff;
}

Path patch_base(const EditedFiles& files, Path folder) {
  for (const auto& [path, file] : files) {
    while (!is_within(path, folder) && folder.has_relative_path()) folder = folder.parent_path();
  }
  return folder;
}

std::size_t moved_line(std::string_view before, std::string_view after, std::size_t line) {
  std::size_t passed = 0;
  // The lines of a change are paired in order, as far as there are new ones.
  std::size_t removed = 0;
  std::size_t added = 0;
  for (const auto& each : compare_lines(before, after)) {
    if (line == 0 && (each.mark == ' ' || added == removed)) break;
    if (each.mark == ' ') removed = added = 0;
    if (each.mark == '-' && line > 0) ++removed;
    if (each.mark == '+') ++added;
    if (each.mark != '-') ++passed;
    if (each.mark != '+' && line > 0) --line;
  }
  return std::max<std::size_t>(passed, 1);
}

std::string patch_command(const EditedFiles& files, const Path& folder, const Environment& environment) {
  const auto base = patch_base(files, folder);
  const bool use_git = !find_program("patch", environment) && find_program("git", environment);
  // With no repository in sight, git takes the paths from where it runs, as patch does.
  Strings apply = use_git ? Strings{"git", "--git-dir=/dev/null"} : Strings{"patch", "-Np1"};
  if (base != folder) append(apply, {use_git ? "-C" : "-d", base.lexically_relative(folder)});
  if (use_git) apply.emplace_back("apply");
  const auto has_returns = [](const auto& file) {
    return contains(file.second.after, "\r") || contains(file.second.before, "\r");
  };
  if (!use_git && std::ranges::any_of(files, has_returns)) apply.emplace_back("--binary");
  return shell_join(apply);
}

std::string inline_patch_command(const EditedFiles& files, const Path& folder,
                                 const Environment& environment) {
  // Linux takes at most 128 KiB in one argument, such as that of sh -c.
  constexpr std::size_t longest_plain = std::size_t{64} * 1024;
  const auto diff = unified_diff(files, patch_base(files, folder));
  Strings words{"printf", "%b\\n"};
  append(words, mapped(lines_of(diff), printf_escaped));
  auto print = shell_join(words);
  if (print.size() > longest_plain) print = format("echo {} | base64 -d | gzip -d", gzipped_as_base64(diff));
  return print + " | " + patch_command(files, folder, environment);
}

Result<> apply_edits(const EditedFiles& files) {
  for (const auto& [path, file] : files) {
    const auto present = file.is_new ? Result<std::string>() : read_file(path);
    if (!present) return fail(present.error());
    if (file.is_new ? path_exists(path) : *present != file.before)
      return fail(format("{} has changed since the patch was made", path.string()));
  }
  for (auto next = files.begin(); next != files.end(); ++next) {
    auto written = write_file(next->first, next->second.after);
    if (written) continue;
    for (auto done = files.begin(); done != next; ++done) {
      if (done->second.is_new) remove_tree(done->first);
      if (!done->second.is_new && !write_file(done->first, done->second.before))
        written.error().message += "; " + done->first.string() + " stays patched";
    }
    return written;
  }
  return {};
}

}  // namespace warpmend
