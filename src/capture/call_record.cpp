#include <functional>

#include "capture/compile_call.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

// Response files may name each other, also in a circle.
constexpr int most_response_files = 64;

struct Fields {
  Strings arguments;
  Path folder;
  Environment environment;
  std::map<std::string, std::string> response_files;
  std::string messages;
  std::optional<int> status;
};

Fields read_fields(std::string_view record) {
  Fields fields;
  std::string response_file;
  for (const auto& field : split(record, {"\0", 1})) {
    const auto text = field.substr(1);
    switch (field.front()) {
      case 'A': fields.arguments.push_back(text); break;
      case 'C': fields.folder = text; break;
      case 'E': fields.environment.set_entry(text); break;
      case 'R': fields.response_files[response_file = text].clear(); break;
      case 'T': fields.response_files[response_file] += text; break;
      case 'O': fields.messages += text; break;
      case 'S': fields.status = parse_int(text); break;
      default: break;
    }
  }
  return fields;
}

void expand(const Strings& words, const Fields& fields, const CompilerDriver& driver, int& files_left,
            Strings& expanded) {
  const CompilerLine line(words, driver.kind());
  for (const auto& option : line.options()) {
    const auto names = driver.response_files(option);
    if (names.empty()) append(expanded, option.words);
    for (const auto& name : names) {
      if (--files_left < 0) return;
      const auto saved = fields.response_files.find(name);
      const auto text = saved != fields.response_files.end() ? Result<std::string>(saved->second)
                                                             : read_file(fields.folder / name, mebibyte);
      if (text) {
        expand(driver.split_response_file(*text), fields, driver, files_left, expanded);
      } else {
        append(expanded, option.words);
      }
    }
  }
}

bool is_cache(const Path& program) {
  return program.filename() == "ccache" || program.filename() == "sccache";
}

/// A cache that poses as the compiler passes the call to the next program of that name on PATH.
Path locate_compiler(const std::string& name, const Fields& fields, bool& through_cache) {
  const auto first = find_program(name, fields.environment, fields.folder);
  if (!first || !is_cache(real_path(*first))) return first.value_or(name);
  through_cache = true;
  for (const auto& folder : fields.environment.paths("PATH")) {
    const auto program = fields.folder / folder / first->filename();
    if (is_program(program) && !is_cache(real_path(program))) return program;
  }
  return *first;
}

}  // namespace

std::shared_ptr<const Environment> RecordReader::shared(Environment environment) {
  auto preloaded = split(environment.get("LD_PRELOAD"), ": ");
  std::erase(preloaded, agent_.native());
  environment.set("LD_PRELOAD", join(preloaded, ":"));
  if (preloaded.empty()) environment.unset("LD_PRELOAD");
  for (const auto* name : {"WARPMEND_CAPTURE", "WARPMEND_KEEP_GOING"}) environment.unset(name);

  std::size_t key = 0;
  for (const auto& [name, value] : environment.variables())
    key = key * 31 + std::hash<std::string>()(name + value);
  auto& known = environments_[key];
  if (!known || known->variables() != environment.variables())
    known = std::make_shared<const Environment>(std::move(environment));
  return known;
}

std::optional<CompileCall> RecordReader::read(std::string_view record) {
  auto fields = read_fields(record);
  auto& words = fields.arguments;
  CompileCall call{.folder = fields.folder,
                   .through_cache = !words.empty() && is_cache(words.front()),
                   .status = fields.status};
  if (call.through_cache) words.erase(words.begin());
  if (words.empty()) return std::nullopt;
  call.program = locate_compiler(words.front(), fields, call.through_cache);
  words.erase(words.begin());

  const auto& driver = CompilerDriver::of(call.program);
  const auto all = driver.take_in_variables(std::move(words), fields.environment);
  Strings expanded;
  int files_left = most_response_files;
  expand(all, fields, driver, files_left, expanded);
  call.line = CompilerLine(expanded, driver.kind());
  call.line.share_options(options_[driver.kind()]);
  call.environment = shared(std::move(fields.environment));
  if (call.failed()) call.messages = std::move(fields.messages);
  return call;
}

}  // namespace warpmend
