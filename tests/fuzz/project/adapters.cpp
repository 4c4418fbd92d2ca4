#include "project/adapter.hpp"
#include "support/fuzz.hpp"
#include "support/temp_tree.hpp"

namespace warpmend {

/// The input is a project's build file, and what its configured folder remembers.
FUZZ_TARGET(adapters) {
  static const TempTree folder;
  const std::vector<Change> changes{TargetEdit{.removed = {{35}}, .added = {{{80}}}},
                                    SetStandard{},
                                    AddCudaFlags{{"-rdc=true"}},
                                    LinkDeviceCode{.link_step_only = true},
                                    UseLibrary{.name = "cublas", .link_name = "cublas"},
                                    LimitJobs{},
                                    SetSwitch{"USE_BF16", "0"}};
  for (const auto& [system, file, line] : {std::tuple{BuildSystem::make, "Makefile", "make"},
                                           {BuildSystem::cmake, "CMakeLists.txt", "cmake --build build"},
                                           {BuildSystem::meson, "meson.build", "ninja -C build"}}) {
    const Paths files{folder.add(file, input)};
    const Project project{.folder = folder.path(),
                          .system = system,
                          .source_folder = folder.path(),
                          .build_folder = folder / "build",
                          .old_cache = CMakeCache(input),
                          .old_meson_options = std::string(input),
                          .near_build_files = files,
                          .build_files = files};
    const auto adapter = Adapter::for_project(project);
    Recipe typed({"sh", "-c", line}, folder.path(), {});
    adapter->add_configure_step(typed);
    for (const auto& change : changes) {
      for (const auto& route : adapter->routes(change)) {
        // Whatever the files hold, the line must be fit to print.
        if (auto recipe = typed; route(recipe)) require(printable(recipe.command()) == recipe.command());
      }
    }
  }
}

}  // namespace warpmend
