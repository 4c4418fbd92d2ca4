#include "toolchain/pytorch.hpp"

#include "os/process.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/pattern.hpp"

namespace warpmend {
namespace {

/// `python_version` is "python3.11", or "python3*" where that is not known.
Paths package_folders(const Path& prefix, const std::string& python_version) {
  if (prefix.empty()) return {};
  auto folders = glob_in(prefix, format("local/lib*/{}/*-packages", python_version));
  append(folders, glob_in(prefix, format("lib*/{}/*-packages", python_version)));
  append(folders, glob_in(prefix, "lib/python3/dist-packages"));
  return folders;
}

Paths import_path(const Environment& environment) {
  static const Pattern versioned(R"(python3\.\d+t?)");
  auto folders = environment.paths("PYTHONPATH");
  append(folders, package_folders(environment.get("VIRTUAL_ENV"), "python3*"));
  auto python = find_program("python", environment);
  if (!python) python = find_program("python3", environment);
  if (python && read_start(*python, 2) == "#!") {
    // A shim, as pyenv's, hides which installation it stands for.
    for (const auto& line :
         split(output_of({*python, "-I", "-c", "import sys; print(*sys.path, sep='\\n')"}, environment),
               "\n")) {
      folders.emplace_back(line);
    }
  }
  if (python) {
    const auto prefix = python->parent_path().parent_path();
    const auto real_name = real_path(*python).filename().string();
    const auto version = versioned.matches_whole(real_name) ? real_name : "python3*";
    if (!is_file(prefix / "pyvenv.cfg"))
      append(folders, package_folders(Path(environment.get("HOME")) / ".local", version));
    append(folders, package_folders(real_path(python->parent_path()).parent_path(), version));
  }
  append(folders, package_folders(environment.get("CONDA_PREFIX"), "python3*"));
  return folders;
}

}  // namespace

std::optional<PyTorch> find_pytorch(const Environment& environment) {
  static const Pattern version(R"re((?m)^__version__\b[^=\n]*=\s*['"]([^'"\n]{1,80}))re");
  static const Pattern cuda(R"re((?m)^cuda\b[^=\n]*=\s*['"]([\d.]+))re");
  for (const auto& folder : import_path(environment)) {
    const auto text = read_start(folder / "torch/version.py", 8192);
    const auto own = version.find(text);
    if (!own) continue;
    const auto built_for = cuda.find(text);
    return PyTorch{absolute_from(current_folder(), folder / "torch"), std::string((*own)[1]),
                   built_for ? Version::parse((*built_for)[1]) : std::nullopt};
  }
  return std::nullopt;
}

}  // namespace warpmend
