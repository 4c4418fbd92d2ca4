#include "port/survey.hpp"

#include <unordered_set>

#include "edit/source_tokens.hpp"
#include "os/files.hpp"
#include "util/pattern.hpp"
#include "util/text.hpp"

namespace warpmend {
namespace {

using NameSet = std::unordered_set<std::string_view>;

/// Strings are passed over, since a note of deprecation may name what is gone.
void add_names(std::string_view line, NameSet& names) {
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '"') at = std::min(line.find('"', at + 1), line.size() - 1);
    const auto start = at;
    while (at < line.size() && is_name_byte(line[at])) ++at;
    if (at > start) names.insert(line.substr(start, at-- - start));
  }
}

std::string_view first_name(std::string_view text) {
  return text.substr(0, std::ranges::find_if_not(text, is_name_byte) - text.begin());
}

}  // namespace

SurveyedFile* Survey::file_at(const Path& path) {
  const auto [known, is_new] = by_spelling_.try_emplace(path.native());
  if (!is_new) return known->second;
  if (!stub_folder_.empty() && is_within(path, stub_folder_))
    missing_headers_.insert(path.lexically_relative(stub_folder_).string());
  const auto real = real_path(path);
  if (!files_.contains(real)) {
    auto text = read_(real);
    if (!text) return nullptr;
    auto& file = files_[real] = {.text = std::move(*text)};
    for (const auto& token : source_tokens(file.text)) {
      if (token.is_name()) file.is_declared.emplace(token.text, false);
    }
  }
  return known->second = &files_.at(real);
}

bool Survey::add_unit(const Unit& unit) {
  constexpr std::string_view define = "#define ";
  NameSet declared;
  std::map<std::string_view, int> macros;
  std::set<SurveyedFile*> seen;
  SurveyedFile* file = nullptr;
  std::size_t number = 1;
  for (const auto line : lines_of(unit.preprocessed)) {
    if (const auto name = line.find('"'); line.starts_with("# ") && name != std::string_view::npos) {
      number = parse_int(trim(line.substr(1, name - 1))).value_or(0);
      file =
          file_at(unit.folder / replace_all(line.substr(name + 1, line.rfind('"') - name - 1), "\\\\", "\\"));
      if (file) seen.insert(file);
      continue;
    }
    if (line.starts_with(define)) {
      const auto name = first_name(line.substr(define.size()));
      declared.insert(name);
      if (macros_.contains(name))
        macros[name] = parse_int(trim(line.substr(define.size() + name.size()))).value_or(1);
    } else if (!file && !line.starts_with('#')) {
      add_names(line, declared);
    }
    if (file != nullptr && !trim(line).empty()) {
      file->shown_lines.insert(number);
      if (unit.is_for_device) file->shown_on_device.insert(number);
    }
    ++number;
  }
  for (auto* each : seen) {
    for (auto& [name, is_declared] : each->is_declared) is_declared = is_declared || declared.contains(name);
    for (const auto& [name, value] : macros) {
      auto& greatest = each->macros[std::string(name)];
      greatest = std::max(greatest, value);
    }
  }
  return std::ranges::any_of(seen,
                             [](const auto* each) { return each->is_declared.contains("__CUDA_ARCH__"); });
}

void Survey::add_messages(std::string_view messages, const Path& folder) {
  static const Pattern place(
      R"(^([^:(\n]+)(?:\((\d+)\)|:(\d+)(?::(\d+))?): +(?:((?:fatal |catastrophic )?error|note: in expansion of)|warning))");
  static const Pattern undefined(
      R"re(identifier "(\w+)" is undefined|(\w+)\W+ was not declared|undeclared identifier '(\w+)|(\w+)\W+ undeclared)re");
  messages_ += messages;
  for (const auto& match : undefined.find_all(messages))
    undefined_.insert(std::string(match[1]).append(match[2]).append(match[3]).append(match[4]));
  bool in_error = false;
  std::string heading;
  for (const auto line : lines_of(messages)) {
    if (const auto match = place.find(line)) {
      const auto kind = (*match)[5];
      // An error inside a macro is also one where the macro is used.
      if (!kind.starts_with("note")) {
        in_error = !kind.empty();
        heading = line;
      }
      if (!in_error) continue;
      errors_.push_back(
          {real_path(folder / (*match)[1]),
           static_cast<std::size_t>(parse_int(std::string((*match)[2]).append((*match)[3])).value_or(0)),
           static_cast<std::size_t>(parse_int((*match)[4]).value_or(0)), heading + "\n"});
    } else if (in_error && errors_.back().text.size() < 2000) {
      errors_.back().text.append(line).push_back('\n');
    }
  }
}

}  // namespace warpmend
