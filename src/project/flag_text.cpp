#include "project/flag_text.hpp"

#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/pattern.hpp"
#include "util/shell_quote.hpp"

namespace warpmend {
namespace {

bool is_replaced_root(const Path& root, const UseToolkit& change) {
  static const Pattern toolkit_name(R"((?i).*/cuda(?:toolkit)?(?:[-_/]?v?[\d.]+)?)");
  if (root == "/usr" || root == "/usr/local") return false;
  return path_exists(root) ? has(change.other_roots, real_path(root))
                           : toolkit_name.matches_whole(root.native());
}

std::string reroot_path(const Path& path, const UseToolkit& change) {
  static const Pattern below(R"(^(?:targets/[^/]+/)?(include|lib64|lib)\b(.*))");
  const auto& toolkit = change.toolkit;
  for (auto root = path; root.has_relative_path(); root = root.parent_path()) {
    if (!is_replaced_root(root, change)) continue;
    const auto rest = path.native().substr(root.native().size());
    const auto inside = rest.empty() ? "" : rest.substr(1);
    const auto match = below.find(inside);
    if (!match || path_exists(toolkit.root / inside) || toolkit.library_folders.empty()) {
      if (!match || (*match)[1] != "include") return toolkit.root.string() + rest;
    }
    return ((*match)[1] == "include" ? toolkit.include_folder : toolkit.library_folders.front())
        .string()
        .append((*match)[2]);
  }
  return path;
}

/// Passes the compiler and the rest of each command that links with the host compiler through `change`.
template <typename Function>
std::string rewrite_host_links(std::string_view text, Function change) {
  static const Pattern own_name(R"((?m)^(\w+)[ \t]*[:?]?=[ \t]*(?:gcc|g\+\+|cc)\b)");
  std::string names;
  for (const auto& match : own_name.find_all(text)) names.append(match[1]).push_back('|');
  const Pattern command(
      R"re((?m)(^[ \t]*@?|&& *|; *)(\$[({]?(?:)re" + names +
      R"re(CXX|CC|LD|LINK|LINKER|HOST_COMPILER)\b[)}]?|[\w/.-]*(?:g\+\+|c\+\+|\bgcc)(?:-\d+)?)((?:[ \t](?:\\\n|[^\n;&|#])*)?[^\s;&|#]))re");
  static const Pattern names_output(R"(\s-o\b)");
  static const Pattern stops_early(R"(\s-(?:c|E|S|MM?)(?:\s|$))");
  return command.replace(text, [&](const Match& match) {
    const bool links = names_output.found_in(match[3]) && !stops_early.found_in(match[3]);
    return links ? std::string(match[1]) + change(match[2], match[3]) : std::string(match[0]);
  });
}

}  // namespace

std::string reroot_toolkit_paths(std::string_view text, const UseToolkit& change) {
  static const Pattern path(R"re((^|[\s='":(,;]|-[IL]|:-)(/[\w.+@/-]+))re");
  return path.replace(
      text, [&](const Match& match) { return std::string(match[1]) + reroot_path(match[2], change); });
}

std::string set_standard(std::string_view text, const SetStandard& change) {
  static const Pattern pinned(
      R"re((std['"]?[= ]['"]?(?:c|gnu)\+\+|(?:CUDA|CXX)_STANDARD(?::STRING)?[ \t=]+"?|\b(?:cuda|cxx)_std_)(?:\d[\dxyzab])\b)re");
  return pinned.replace(text, [&](const Match& match) { return format("{}{}", match[1], change.year); });
}

std::string replace_flag(std::string_view text, const ReplaceFlag& change) {
  // nvcc names an option without its value, and older releases without its dash.
  const Pattern flag(R"re((?m)(-Xcompiler[ =]|^|[ \t]|['"(=;]))re" + Pattern::escape(change.flag) +
                     R"re((?:=[^\s'")]*)?(['"],? ?|[\s);]|$))re");
  return flag.replace(text, [&](const Match& match) {
    const auto before = match[1];
    const auto after = match[2];
    const bool whole_item = before.size() == 1 && contains("'\"", before) && after.starts_with(before);
    if (before.starts_with("-X"))
      return change.replacement.empty() ? std::string(after) : std::string(match[0]);
    if (!change.replacement.empty()) return format("{}{}{}", before, join(change.replacement, " "), after);
    if (whole_item && contains(after, ",")) return std::string();
    return format("{}{}", before == " " ? "" : before, after);
  });
}

std::string extend_host_links(std::string_view text, const Strings& flags) {
  return rewrite_host_links(text, [&](std::string_view compiler, std::string_view rest) {
    return format("{}{} {}", compiler, rest, join(mapped(flags, shell_quote), " "));
  });
}

std::string add_run_path(std::string_view text, const SetRunPath& change) {
  const Pattern library(
      format(R"((?m)(\s-l(?:{}))(\s|$))", join(mapped(change.link_names, Pattern::escape), "|")));
  return library.replace(text, [&](const Match& match) {
    return format("{} {}{}", match[1], shell_quote("-Wl,-rpath," + change.path()), match[2]);
  });
}

std::string extend_cuda_commands(std::string_view text, CompilerKind compiler, const Strings& flags) {
  static const Pattern of_nvcc(
      R"re((?m)^[^#\n]*?(?:\bnvcc|\$[({]?NVCC\b[)}]?)"?[ \t]+[-$\w](?:\\\n|[^\n;&|#>])*[^\s;&|#>])re");
  static const Pattern of_others(
      R"re((?m)^[^#\n]*?(?:\bclang(?:\+\+)?(?:-\d+)?|\bnvc\+\+|\$[({]?(?:CXX|CLANG\w*|CUDACXX|CUCC|NVCC)\b[)}]?)"?[ \t]+[-$\w](?:\\\n|[^\n;&|#>])*[^\s;&|#>])re");
  const auto& command = compiler == CompilerKind::nvcc ? of_nvcc : of_others;
  static const Pattern has_output(R"(\s-[oc]\b)");
  return command.replace(text, [&](const Match& match) {
    return has_output.found_in(match[0]) ? format("{} {}", match[0], join(mapped(flags, shell_quote), " "))
                                         : std::string(match[0]);
  });
}

std::string extend_host_compiles(std::string_view text, const AddHostFlags& change) {
  static const Pattern of_c(
      R"((?m)^([ \t@]*(?:gcc|cc) |[ \t]*(?:export +)?CFLAGS[ \t]*[:?]?=[ \t]*"?|[ \t]*set\(CMAKE_C_FLAGS +"))");
  static const Pattern of_cxx(
      R"((?m)^([ \t@]*[gc]\+\+ |[ \t]*(?:export +)?CXXFLAGS[ \t]*[:?]?=[ \t]*"?|[ \t]*set\(CMAKE_CXX_FLAGS +"))");
  return (change.is_for_c ? of_c : of_cxx).replace(text, [&](const Match& match) {
    return format("{}{} ", match[0], join(change.flags, " "));
  });
}

std::string rename_package(std::string_view text, const RenamePackage& change) {
  const Pattern query(
      R"re((?m)((?:pkg-config|PKG_CONFIG[)}]|(?i:pkg_check_modules|pkg_search_module)\s*\()(?:[^\n`)|;]*?[ \t'"])?))re" +
      Pattern::escape(change.name) + R"re(([\s`)'";]|$))re");
  return query.replace(
      text, [&](const Match& match) { return format("{}{}{}", match[1], change.new_name, match[2]); });
}

std::string link_with_nvcc(std::string_view text) {
  static const Pattern target(R"((?:-arch|--gpu-architecture)[= ]\S+|--?gen(?:erate-)?code[= ]\S+)");
  static const Pattern variable(R"((?m)^(NVCC_?FLAGS|CU(?:DA)?_?FLAGS)[ \t]*[:?]?=)");
  // The device link must name the architectures that the objects were compiled for.
  Strings words{contains(text, "$(NVCC)") ? "$(NVCC)" : "nvcc", "-forward-unknown-to-host-compiler"};
  if (const auto flags = variable.find(text); flags && contains(text, format("$({})", (*flags)[1]))) {
    words.push_back(format("$({})", (*flags)[1]));
  } else {
    for (const auto& match : target.find_all(text)) add_unique(words, match[0]);
  }
  return rewrite_host_links(text, [&](std::string_view /*compiler*/, std::string_view rest) {
    return join(words, " ").append(rest);
  });
}

}  // namespace warpmend
