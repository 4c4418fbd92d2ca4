#include "compiler/compiler_line.hpp"

#include <array>
#include <optional>
#include <span>

#include "util/lists.hpp"

namespace warpmend {
namespace {

struct Spelling {
  std::string_view name;
  std::string_view long_name;
};

// Any of these may have its value in the next word, which would otherwise be taken for an input.
constexpr auto nvcc_with_value = std::to_array<Spelling>({
    {"-o", "--output-file"},
    {"-arch", "--gpu-architecture"},
    {"-code", "--gpu-code"},
    {"-gencode", "--generate-code"},
    {"-ccbin", "--compiler-bindir"},
    {"-std", "--std"},
    {"-x", "--x"},
    {"-include", "--pre-include"},
    {"-isystem", "--system-include"},
    {"-I", "--include-path"},
    {"-L", "--library-path"},
    {"-l", "--library"},
    {"-D", "--define-macro"},
    {"-U", "--undefine-macro"},
    {"-O", "--optimize"},
    {"-t", "--threads"},
    {"-MF", "--dependency-output"},
    {"-MT", "--dependency-target-name"},
    {"-odir", "--output-directory"},
    {"-keep-dir", "--keep-dir"},
    {"-rdc", "--relocatable-device-code"},
    {"-maxrregcount", "--maxrregcount"},
    {"-Xcompiler", "--compiler-options"},
    {"-Xlinker", "--linker-options"},
    {"-Xptxas", "--ptxas-options"},
    {"-Xnvlink", "--nvlink-options"},
    {"-Xarchive", "--archive-options"},
    {"-Xcudafe", "--Xcudafe"},
    {"-Xfatbin", "--fatbin-options"},
    {"-Xcicc", "--Xcicc"},
    {"-cudart", "--cudart"},
    {"-Werror", "--Werror"},
    {"-default-stream", "--default-stream"},
    {"-diag-suppress", "--diag-suppress"},
    {"-time", "--time"},
    {"-split-compile", "--split-compile"},
    {"-m", "--machine"},
    {"-optf", "--options-file"},
    {"-ldir", "--libdevice-directory"},
    {"-arbin", "--archiver-binary"},
    {"-target-dir", "--target-directory"},
    {"-cudadevrt", "--cudadevrt"},
    {"-fmad", "--fmad"},
    {"-ftz", "--ftz"},
    {"-prec-div", "--prec-div"},
    {"-prec-sqrt", "--prec-sqrt"},
    {"-dopt", "--dopt"},
    {"-Ofc", "--Ofast-compile"},
    {"-e", "--entries"},
    {"-opt-info", "--optimization-info"},
    {"-jtd", "--jump-table-density"},
    {"-diag-error", "--diag-error"},
    {"-diag-warn", "--diag-warn"},
    {"-brief-diag", "--brief-diagnostics"},
    {"-compress-mode", "--compress-mode"},
    {"-split-compile-extended", "--split-compile-extended"},
    {"-hls", "--host-linker-script"},
    {"-run-args", "--run-args"},
    {"-ftemplate-depth", "--ftemplate-depth"},
    {"-ftemplate-backtrace-limit", "--ftemplate-backtrace-limit"},
    {"-frandom-seed", "--frandom-seed"},
    {"-fdevice-time-trace", "--fdevice-time-trace"},
    {"-fdevice-sanitize", "--fdevice-sanitize"},
    {"-device-stack-protector", "--device-stack-protector"},
    {"-static-global-template-stub", "--static-global-template-stub"},
    {"-device-entity-has-hidden-visibility", "--device-entity-has-hidden-visibility"},
    {"-dQ", "--version-ident"},
    {"-dp", "--drive-prefix"},
    {"-ddp", "--dependency-drive-prefix"},
    {"-idp", "--input-drive-prefix"},

});

constexpr auto nvcc_switches = std::to_array<Spelling>({
    {"-c", "--compile"},
    {"-dc", "--device-c"},
    {"-dw", "--device-w"},
    {"-dlink", "--device-link"},
    {"-E", "--preprocess"},
    {"-M", "--generate-dependencies"},
    {"-MM", "--generate-nonsystem-dependencies"},
    {"-MD", "--generate-dependencies-with-compile"},
    {"-MMD", "--generate-nonsystem-dependencies-with-compile"},
    {"-MP", "--generate-dependency-targets"},
    {"-ptx", "--ptx"},
    {"-cubin", "--cubin"},
    {"-fatbin", "--fatbin"},
    {"-cuda", "--cuda"},
    {"-optix-ir", "--optix-ir"},
    {"-lib", "--lib"},
    {"-link", "--link"},
    {"-run", "--run"},
    {"-keep", "--keep"},
    {"-save-temps", "--save-temps"},
    {"-dryrun", "--dryrun"},
    {"-v", "--verbose"},
    {"-lineinfo", "--generate-line-info"},

    {"-lto", "--lto"},
    {"-ltoir", "--ltoir"},
});

constexpr auto host_with_value = std::to_array<Spelling>({
    {"-o", "--output"},
    {"-x", ""},
    {"-include", ""},
    {"-isystem", ""},
    {"-iquote", ""},
    {"-idirafter", ""},
    {"-I", ""},
    {"-L", ""},
    {"-l", ""},
    {"-D", ""},
    {"-U", ""},
    {"-MF", ""},
    {"-MT", ""},
    {"-MQ", ""},
    {"-std", "--std"},
    {"-Xlinker", ""},
    {"-Xclang", ""},
    {"--param", ""},
    {"-imacros", ""},
    {"-isysroot", ""},
    {"--sysroot", ""},
    {"-target", ""},
    {"-Xpreprocessor", ""},
    {"-Xassembler", ""},
    {"-Xcuda-ptxas", ""},
    {"-Xarch_device", ""},
    {"-Xarch_host", ""},
    {"-mllvm", ""},

    {"--offload-arch", "--cuda-gpu-arch"},
});

const Spelling* find_spelling(std::span<const Spelling> table, std::string_view word) {
  const auto found =
      std::ranges::find_if(table, [&](const Spelling& s) { return s.name == word || s.long_name == word; });
  return found == table.end() ? nullptr : &*found;
}

/// Reads the option at `words[at]` and moves `at` to its last word.
CompilerOption read_option(const Strings& words, std::size_t& at, bool is_nvcc) {
  const auto& word = words[at];
  if (word.size() < 2 || word[0] != '-') return {"", word, {word}};
  if (const auto* known = is_nvcc ? find_spelling(nvcc_switches, word) : nullptr)
    return {std::string(known->name), "", {word}};

  const auto equals = word.find('=');
  const auto table = is_nvcc ? std::span<const Spelling>(nvcc_with_value) : host_with_value;
  if (const auto* known = find_spelling(table, word.substr(0, equals))) {
    const std::string name(known->name);
    if (equals != std::string::npos) return {name, word.substr(equals + 1), {word}};
    if (at + 1 == words.size()) return {name, "", {word}};
    ++at;
    return {name, words[at], {word, words[at]}};
  }
  const bool joined_threads = is_nvcc && word[1] == 't' && parse_int(word.substr(2));
  if (contains("ILlDU", word.substr(1, 1)) || joined_threads ||
      (!is_nvcc && contains("ox", word.substr(1, 1)))) {
    return {word.substr(0, 2), word.substr(2), {word}};
  }
  return {word, "", {word}};
}

}  // namespace

CompilerLine::CompilerLine(const Strings& words, bool is_nvcc) : is_nvcc_(is_nvcc) { add(words); }

void CompilerLine::add(const Strings& words) {
  for (std::size_t at = 0; at < words.size(); ++at)
    options_.push_back(std::make_shared<const CompilerOption>(read_option(words, at, is_nvcc_)));
}

std::vector<CompilerOption> CompilerLine::options() const {
  return mapped(options_, [](const auto& option) { return *option; });
}

void CompilerLine::share_options(OptionPool& pool) {
  for (auto& option : options_) option = pool.try_emplace(option->words, option).first->second;
}

Strings CompilerLine::words() const {
  Strings all;
  for (const auto& option : options_) append(all, option->words);
  return all;
}

bool CompilerLine::has_any(Names names) const {
  return std::ranges::any_of(options_, [&](const auto& option) { return has(names, option->name); });
}

Strings CompilerLine::values(std::string_view name) const {
  Strings found;
  for (const auto& option : options_) {
    if (option->name == name) found.push_back(option->value);
  }
  return found;
}

std::string CompilerLine::last(std::string_view name) const {
  const auto all = values(name);
  return all.empty() ? "" : all.back();
}

bool is_source_file_name(std::string_view name) {
  constexpr auto endings = std::to_array<std::string_view>(
      {".cu", ".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".ptx", ".f90", ".F90", ".cuf"});
  return std::ranges::any_of(endings, [&](std::string_view ending) { return name.ends_with(ending); });
}

Strings CompilerLine::sources() const {
  const bool every_input_counts = has_any({"-x"}) && !links();
  Strings found;
  for (const auto& option : options_) {
    if (option->name.empty() && (every_input_counts || is_source_file_name(option->value)))
      found.push_back(option->value);
  }
  return found;
}

bool CompilerLine::links() const {
  return !has_any({"-c", "-dc", "-dw", "-E", "-S", "-M", "-MM", "-ptx", "-cubin", "-fatbin", "-cuda",
                   "-optix-ir", "-fsyntax-only"});
}

void CompilerLine::remove(Names names) {
  std::erase_if(options_, [&](const auto& option) { return has(names, option->name); });
}

void CompilerLine::keep_source(std::string_view kept) {
  std::erase_if(options_, [&](const auto& option) { return option->name.empty() && option->value != kept; });
}

Strings split_arguments(std::string_view text) {
  Strings words;
  std::optional<std::string> word;
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (quote == 0 && contains(" \t\r\n", {&c, 1})) {
      if (word) words.push_back(*std::exchange(word, std::nullopt));
      continue;
    }
    if (!word) word.emplace();
    if (c == '\\' && quote != '\'' && at + 1 < text.size()) {
      *word += text[++at];
    } else if (c == quote || (quote == 0 && (c == '"' || c == '\''))) {
      quote = quote == 0 ? c : '\0';
    } else {
      *word += c;
    }
  }
  if (word) words.push_back(*word);
  return words;
}

}  // namespace warpmend
