#include "sandbox/outside_servers.hpp"

#include <functional>

#include "util/format.hpp"
#include "util/shell_quote.hpp"

namespace warpmend {
namespace {

Path scripts_in(const Path& place) { return place / "blocked"; }
Path refusal_in(const Path& place) { return place / "tmp/.blocked"; }

}  // namespace

Result<> block_outside_servers(const Path& place, const Environment& environment) {
  for (const auto* name : {"srun", "sbatch", "salloc", "qsub", "qrsh", "bsub", "jsrun", "aprun", "ssh",
                           "docker", "podman", "nerdctl", "kubectl", "systemd-run"}) {
    const auto program = find_program(name, environment);
    if (!program) continue;
    // Questions, and git's downloads, change nothing.
    const auto text = format(
        "#!/bin/sh\ncase \"$*\" in --version|-V|*-G\\ *|*git-upload-pack*) exec {0} \"$@\" ;; esac\n"
        "echo {1} >{2}\necho 'warpmend: {1} would work outside the sandbox' >&2\nexit 126\n",
        shell_quote(program->native()), name, shell_quote(refusal_in(place).native()));
    const auto script = scripts_in(place) / name;
    auto written =
        make_folders(scripts_in(place)).and_then([&] { return write_file(script, text); }).and_then([&] {
          return make_executable(script);
        });
    if (!written) return written;
  }
  return {};
}

void avoid_outside_servers(const Path& place, Environment& environment) {
  if (is_folder(scripts_in(place)) && environment.has("PATH")) environment.prepend("PATH", scripts_in(place));
  for (const auto* name : {"DOCKER_HOST", "CONTAINER_HOST"})
    environment.set(name, "unix:///no-container-engine-in-the-sandbox");
  // Bazel keeps its server's address below this folder.
  environment.set("TEST_TMPDIR", place / "tmp");
  environment.unset("SCCACHE_SERVER_UDS");
  environment.set("SCCACHE_SERVER_PORT", std::to_string(20000 + (std::hash<std::string>()(place) % 12000)));
}

std::string blocked_program(const Path& place) {
  std::string name(trim(read_start(refusal_in(place), 64)));
  remove_tree(refusal_in(place));
  return name;
}

}  // namespace warpmend
