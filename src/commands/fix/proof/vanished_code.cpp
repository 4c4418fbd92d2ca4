#include "commands/fix/proof/vanished_code.hpp"

#include <algorithm>
#include <array>

#include "capture/replay.hpp"
#include "compiler/device_targets.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/pattern.hpp"

namespace warpmend {
namespace {

constexpr std::size_t most_places = 8;

struct FailingLine {
  Path file;
  std::size_t before = 0;
  /// A patch may have moved it.
  std::size_t after = 0;
  bool is_conditional = false;
  bool has_alternative = false;
};

void find_condition(const std::vector<std::string_view>& lines, FailingLine& failing) {
  static const Pattern directive(R"(^\s*#\s*(if|el|endif))");
  std::vector<bool> has_else;
  std::size_t depth_of_line = 0;
  for (std::size_t number = 1; number <= lines.size(); ++number) {
    if (number == failing.before) depth_of_line = has_else.size();
    failing.is_conditional = depth_of_line > 0;
    const auto match = directive.find(lines[number - 1]);
    const auto word = match ? (*match)[1] : "";
    if (word == "if") has_else.push_back(false);
    if (word == "el" && !has_else.empty()) has_else.back() = true;
    if (word != "endif" || has_else.empty()) continue;
    if (has_else.size() == depth_of_line) {
      failing.has_alternative = has_else.back();
      return;
    }
    has_else.pop_back();
  }
}

std::optional<FailingLine> failing_line(const CompilePair& pair, const Path& file, std::size_t number) {
  const auto old_text = read_file(pair.failed_in.sandbox().locate(file)).value_or("");
  const auto new_text = read_file(pair.mended_in.sandbox().locate(file)).value_or("");
  const auto old_lines = lines_of(old_text);
  const auto new_lines = lines_of(new_text);
  // An #error, or an assertion, is there to be left out.
  if (number < 1 || number > old_lines.size() || trim(old_lines[number - 1]).starts_with('#') ||
      contains(old_lines[number - 1], "static_assert"))
    return std::nullopt;
  const auto text = old_lines[number - 1];
  FailingLine failing{file, number};
  find_condition(old_lines, failing);
  auto repeats = std::count(old_lines.begin(), old_lines.begin() + static_cast<long>(number), text);
  for (; failing.after < new_lines.size() && repeats > 0; ++failing.after)
    repeats -= new_lines[failing.after] == text ? 1 : 0;
  return repeats == 0 ? std::optional(failing) : std::nullopt;
}

std::vector<FailingLine> failing_lines(const CompilePair& pair, const Project& project) {
  static const Pattern place(
      R"((?m)^([^:(\n]+)[:(](\d+)[:)][\d:]* (?:(?:fatal |catastrophic )?error|note: in expansion of))");
  std::vector<FailingLine> lines;
  for (const auto& match : place.find_all(pair.failed.messages)) {
    const auto file = real_path(pair.failed.folder / match[1]);
    const auto line =
        project.owns(file) ? failing_line(pair, file, parse_int(match[2]).value_or(0)) : std::nullopt;
    if (line) lines.push_back(*line);
    if (lines.size() == most_places) break;
  }
  return lines;
}

/// A compile's text for the device and for the host, each made when it is first needed.
class Preprocessed {
 public:
  Preprocessed(const CompileCall& call, const Workspace& workspace, std::function<Command(Command)> prepare)
      : call_(call), workspace_(workspace), prepare_(std::move(prepare)) {}

  /// Nothing when the preprocessor fails.
  std::optional<bool> has_code(const std::string& source, const Path& file, std::size_t line) {
    for (std::size_t pass = 0; pass < (call_.reads_cuda() ? 2U : 1U); ++pass) {
      auto& text = texts_.at(pass);
      if (!text) text = preprocess(source, pass == 1);
      if (text->empty()) return std::nullopt;
      if (has_code_at(*text, file.filename(), line)) return true;
    }
    return false;
  }

 private:
  std::string preprocess(const std::string& source, bool for_host) const {
    auto call = call_;
    if (call.reads_cuda()) call.driver().choose_side(call.line, for_host);
    const auto scratch = Scratch::create_in(workspace_.sandbox().temporaries());
    if (!scratch) return "";
    const auto finished =
        workspace_.run(prepare_(replay_command(call, Stage::preprocessor, source, scratch->path())));
    return finished && finished->succeeded()
               ? read_file(scratch->path() / "output", 256 * mebibyte).value_or("")
               : "";
  }

  const CompileCall& call_;
  const Workspace& workspace_;
  std::function<Command(Command)> prepare_;
  std::array<std::optional<std::string>, 2> texts_;
};

}  // namespace

bool has_code_at(std::string_view preprocessed, const Path& file_name, std::size_t line) {
  static const Pattern marker(R"re(^#(?:line)? (\d+) "(?:.*/)?([^"/]*)")re");
  bool is_in_file = false;
  std::size_t number = 1;
  for (const auto text : lines_of(preprocessed)) {
    if (const auto match = text.starts_with('#') ? marker.find(text) : std::nullopt) {
      number = parse_int((*match)[1]).value_or(0);
      is_in_file = (*match)[2] == file_name.native();
    } else if (number++ == line && is_in_file && text.find_first_not_of(" \t\r;") != std::string_view::npos) {
      return true;
    }
  }
  return false;
}

std::optional<VanishedCode> find_vanished_code(const CompilePair& pair, const Project& project,
                                               bool only_conditional,
                                               const std::function<Command(Command)>& prepare) {
  const auto source = failing_source(pair.failed);
  if (source.empty()) return std::nullopt;
  const auto main_file = absolute_from(pair.failed.folder, source);
  const auto sources = pair.mended.line.sources();
  const auto again =
      std::ranges::find(sources, main_file.filename(), [](const Path& each) { return each.filename(); });
  if (again == sources.end()) return std::nullopt;
  Preprocessed before(pair.failed, pair.failed_in, prepare);
  Preprocessed after(pair.mended, pair.mended_in, prepare);
  for (const auto& line : failing_lines(pair, project)) {
    if (only_conditional && !line.is_conditional && line.file == real_path(main_file)) continue;
    if (after.has_code(*again, line.file, line.after) == false &&
        before.has_code(source, line.file, line.before) == true)
      return VanishedCode{format("{}:{}", line.file.filename().string(), line.before), line.has_alternative};
  }
  return std::nullopt;
}

}  // namespace warpmend
