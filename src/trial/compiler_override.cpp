#include "trial/compiler_override.hpp"

#include <algorithm>

#include "util/digest.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/pattern.hpp"

namespace warpmend {
namespace {

/// One set of flags serves all of a build's compilers: each gets those that it understands.
Strings flags_for(const Strings& flags, const CompileCall& call) {
  const auto sources = call.line.sources();
  const bool is_c = !contains(call.program.filename().native(), "++") &&
                    std::ranges::all_of(sources, [](const auto& name) { return name.ends_with(".c"); });
  Strings words;
  for (const auto& group : flag_groups(flags)) {
    const auto& flag = group.front();
    if (is_c && flag.starts_with("-std=") && contains(flag, "++") && !call.driver().wraps_host_compiler())
      continue;
    append(words, is_for_host_only(flag)
                      ? call.driver().from_host(group)
                      : call.driver().from_nvcc(group, call.reads_cuda()).value_or(Strings()));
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
  const auto& chosen = call.driver().wraps_host_compiler() ? choice.nvcc : host;
  return chosen.empty() ? call.program : chosen;
}

/// A toolchain may be named by the path of its C compiler, which would not link C++.
Path cxx_of(const HostCompiler& host) {
  auto name = host.cxx.filename().string();
  if (contains(name, "++")) return host.cxx;
  name = replace_all(replace_all(replace_all(name, "clang", "clang++"), "gcc", "g++"), "cc", "c++");
  return is_program(host.cxx.parent_path() / name) ? host.cxx.parent_path() / name : host.cxx;
}

void set_toolchain(CompilerLine& line, const CompileCall& call, const CompilerChoice& choice) {
  const auto& driver = line.driver();
  if (!choice.cxx.empty()) driver.set_host(line, choice.cxx);
  if (!driver.wraps_host_compiler() && !call.reads_cuda()) return;
  if (!choice.cuda_root.empty())
    driver.set_toolkit(line, {.root = choice.cuda_root, .headers_elsewhere = choice.cuda_headers});
  const auto arch = Arch::parse(choice.arch);
  if (arch && !line.values("").empty()) driver.set_targets(line, {{*arch}, {*arch, true}});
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

Strings overridden_arguments(const CompileCall& call, const CompilerChoice& choice) {
  const auto dropped = call.line.with_words(flags_for(choice.dropped_flags, call)).options();
  const auto program = chosen_program(call, choice);
  CompilerLine line(
      {}, call.driver().wraps_host_compiler() ? call.line.kind() : CompilerDriver::of(program).kind());
  for (const auto& option : call.line.options()) {
    const auto left = without(option, dropped);
    const bool remaps = left == option.words && !choice.nvcc.empty();
    line.add(remaps ? with_chosen_toolkit(option, call.folder, choice) : left);
  }
  set_toolchain(line, call, choice);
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
