#include "trial/compiler_override.hpp"

#include <algorithm>

#include "util/digest.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/pattern.hpp"

namespace warpmend {
namespace {

bool is_for_nvcc_only(std::string_view flag) {
  static const Pattern form(
      R"(^(?:-G$|-X(?:ptxas|cicc|cudafe|nvlink|fatbin|archive)|--?(?:arch|code|gencode|rdc|dlto|dopt|ccbin|cudart|)"
      R"(fmad|ftz|prec-|use[_-]fast[_-]math|maxrregcount|lineinfo|expt-|extended-|extra-device|default-stream|)"
      R"(allow-unsupported|split-compile|diag-|restrict|res-usage|src-in-ptx|Ofc|Wno-deprecated-gpu|forward-unknown)|)"
      R"(--(?:gpu-|generate-|device-|ptxas-|nvlink-|relocatable-|threads|resource-usage|Ofast-compile)))");
  return form.found_in(flag);
}

bool is_for_host_only(std::string_view flag) {
  static const Pattern form(R"(^(?:-[fm]|-W|-O[a-z]|-g.|-pthread|-pedantic|--param|--coverage))");
  return form.found_in(flag) && !is_for_nvcc_only(flag) && flag != "-m64" && !flag.starts_with("-gen");
}

/// One set of flags serves all of a build's compilers: each gets those that it understands.
Strings flags_for(const Strings& flags, const CompileCall& call) {
  const auto sources = call.line.sources();
  const bool is_c = !contains(call.program.filename().native(), "++") &&
                    std::ranges::all_of(sources, [](const auto& name) { return name.ends_with(".c"); });
  Strings words;
  for (const auto& group : flag_groups(flags)) {
    const auto& flag = group.front();
    const bool is_nvcc = call.line.is_nvcc();
    const auto passed = is_nvcc ? "" : CompilerLine(group, true).last("-Xcompiler");
    const bool is_for_cxx_only = flag.starts_with("-std=") && contains(flag, "++");
    if (is_nvcc && is_for_host_only(flag)) {
      for (const auto& word : group) words.push_back("-Xcompiler=" + replace_all(word, ",", "\\,"));
    } else if (!passed.empty()) {
      append(words, split(passed, ", "));
    } else if (is_nvcc || (!is_for_nvcc_only(flag) && (!is_c || !is_for_cxx_only))) {
      append(words, group);
    }
  }
  return words;
}

/// What is left of `option`. A dropped flag may be one of several that an option passes on: -Xptxas -v,-O0.
Strings without(const CompilerOption& option, const std::vector<CompilerOption>& dropped) {
  const bool is_list = option.name.starts_with("-X");
  const auto values_of = [&](const std::string& value) {
    return is_list ? split(value, ", ") : Strings{value};
  };
  const auto all = values_of(option.value);
  auto left = all;
  for (const auto& each : dropped) {
    if (each.name != option.name) continue;
    for (const auto& value : values_of(each.value)) std::erase(left, value);
  }
  if (left == all) return option.words;
  return left.empty() ? Strings() : Strings{option.name, join(left, ",")};
}

bool holds_runtime(const Path& folder) {
  return is_file(folder / "libcudart_static.a") || is_file(folder / "libcudart.so");
}

/// Build files name a toolkit's folders too. The chosen one's go before them, as they may hold more than
/// CUDA.
Strings with_chosen_toolkit(const CompilerOption& option, const Path& here, const CompilerChoice& choice) {
  const auto path = here / option.value;
  Strings words;
  if ((option.name == "-I" || option.name == "-isystem") && is_file(path / "cuda_runtime.h") &&
      real_path(path) != choice.cuda_headers && !choice.cuda_headers.empty()) {
    words = {option.name, choice.cuda_headers};
  } else if (option.name == "-L" && holds_runtime(path) && !choice.cuda_libraries.empty()) {
    words = {"-L" + choice.cuda_libraries.string()};
  } else if (option.name.empty() && option.value.starts_with('/') && holds_runtime(path.parent_path()) &&
             is_file(choice.cuda_libraries / path.filename())) {
    return {choice.cuda_libraries / path.filename()};
  }
  append(words, option.words);
  return words;
}

Path chosen_program(const CompileCall& call, const CompilerChoice& choice) {
  static const Pattern for_another_job(R"(fortran|-none-|mingw|^avr-)");
  const auto name = call.program.filename().string();
  if (for_another_job.found_in(name)) return call.program;
  const auto& host = contains(name, "++") ? choice.cxx : choice.cc;
  const auto& chosen = call.line.is_nvcc() ? choice.nvcc : host;
  return chosen.empty() ? call.program : chosen;
}

/// A toolchain may be named by the path of its C compiler, which would not link C++.
Path cxx_of(const HostCompiler& host) {
  auto name = host.cxx.filename().string();
  if (contains(name, "++")) return host.cxx;
  name = replace_all(replace_all(replace_all(name, "clang", "clang++"), "gcc", "g++"), "cc", "c++");
  return is_program(host.cxx.parent_path() / name) ? host.cxx.parent_path() / name : host.cxx;
}

void set_targets(CompilerLine& line, const CompileCall& call, const CompilerChoice& choice, bool is_clang) {
  if (line.is_nvcc() && !choice.cxx.empty()) {
    line.remove({"-ccbin"});
    line.add({"-ccbin", choice.cxx});
  }
  const bool is_clang_cuda = is_clang && call.reads_cuda();
  if (is_clang_cuda && !choice.cuda_root.empty()) line.add({"--cuda-path=" + choice.cuda_root.string()});
  if (choice.arch.empty() || line.values("").empty() || !(line.is_nvcc() || is_clang_cuda)) return;
  line.remove({"-arch", "-code", "-gencode", "--offload-arch"});
  line.add({(line.is_nvcc() ? "-arch=" : "--offload-arch=") + choice.arch});
}

}  // namespace

CompilerChoice CompilerChoice::of(const ChosenToolchain& toolchain) {
  CompilerChoice choice{.cxx = cxx_of(toolchain.host), .cc = toolchain.host.cc};
  if (const auto& toolkit = toolchain.toolkit) {
    choice.nvcc = toolkit->nvcc;
    choice.cuda_root = toolkit->root;
    choice.cuda_headers = toolkit->include_folder;
    const auto runtime = std::ranges::find_if(toolkit->library_folders, holds_runtime);
    if (runtime != toolkit->library_folders.end()) choice.cuda_libraries = *runtime;
  }
  return choice;
}

std::string CompilerChoice::identity() const {
  return digest_of({nvcc, cxx, cc, ptxas, arch, evidence, digest_of(flags), digest_of(dropped_flags)});
}

Path distinct_name(const Path& file, const Paths& files) {
  const auto earlier = std::count_if(files.begin(), std::ranges::find(files, file),
                                     [&](const Path& each) { return each.filename() == file.filename(); });
  return earlier == 0 ? file.filename() : Path(format("{}-{}", earlier + 1, file.filename().string()));
}

std::vector<Strings> flag_groups(const Strings& flags) {
  std::vector<Strings> groups;
  for (const auto& option : CompilerLine(flags, true).options()) {
    if (groups.empty() || !option.name.empty()) groups.emplace_back();
    append(groups.back(), option.words);
  }
  return groups;
}

Strings overridden_arguments(const CompileCall& call, const CompilerChoice& choice) {
  const bool is_nvcc = call.line.is_nvcc();
  const auto dropped = CompilerLine(flags_for(choice.dropped_flags, call), is_nvcc).options();
  CompilerLine line({}, is_nvcc);
  for (const auto& option : call.line.options()) {
    const auto left = without(option, dropped);
    const bool remaps = left == option.words && !choice.nvcc.empty();
    line.add(remaps ? with_chosen_toolkit(option, call.folder, choice) : left);
  }
  const auto program = chosen_program(call, choice);
  set_targets(line, call, choice, contains(program.filename().native(), "clang"));
  if (!call.is_query()) line.add(flags_for(choice.flags, call));
  Strings arguments{program};
  append(arguments, line.words());
  return arguments;
}

void select_toolchain(Environment& environment, const ChosenToolchain& toolchain) {
  const auto choice = CompilerChoice::of(toolchain);
  environment.set("WARPMEND_TOOLCHAIN", toolchain.name);
  environment.set("CXX", choice.cxx);
  environment.set("CUDAHOSTCXX", choice.cxx);
  if (!choice.cc.empty()) environment.set("CC", choice.cc);
  if (!toolchain.toolkit) return;
  environment.prepend("PATH", choice.nvcc.parent_path());
  environment.set("CUDACXX", toolchain.host_leads && toolchain.host.family == HostFamily::clang
                                 ? choice.cxx
                                 : choice.nvcc);
  for (const auto* name : {"CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT"})
    environment.set(name, choice.cuda_root);
  if (!choice.cuda_libraries.empty()) environment.prepend("LD_LIBRARY_PATH", choice.cuda_libraries);
}

}  // namespace warpmend
