#include "sandbox/outside_servers.hpp"

#include <array>
#include <functional>

#include "util/format.hpp"
#include "util/shell_quote.hpp"

namespace warpmend {
namespace {

constexpr std::array clients{"srun",  "sbatch", "salloc", "qsub",   "qrsh",    "bsub",    "jsrun",
                             "aprun", "ssh",    "docker", "podman", "nerdctl", "kubectl", "systemd-run"};

Path scripts_in(const Path& place) { return place / "blocked"; }
/// Takes the client's path and arguments.
Path gate_in(const Path& place) { return place / "gate"; }
Path refusal_in(const Path& place) { return place / "tmp/.blocked"; }

Result<> write_script(const Path& script, const std::string& text) {
  return make_folders(script.parent_path())
      .and_then([&] { return write_file(script, "#!/bin/sh\n" + text); })
      .and_then([&] { return make_executable(script); });
}

}  // namespace

Result<> block_outside_servers(const Path& place, const Environment& environment) {
  // Questions, and git's downloads, change nothing.
  auto written =
      write_script(gate_in(place),
                   "client=$1; shift\n"
                   "case \"$*\" in --version|-V|*-G\\ *|*git-upload-pack*) WARPMEND_GATE= exec \"$client\" "
                   "\"$@\" ;; esac\n"
                   "echo \"${client##*/}\" >" +
                       shell_quote(refusal_in(place).native()) +
                       "\necho \"warpmend: ${client##*/} would work outside the sandbox\" >&2\nexit 126\n");
  for (const auto* name : clients) {
    const auto program = find_program(name, environment);
    if (!program || !written) continue;
    written = write_script(
        scripts_in(place) / name,
        format("exec {} {} \"$@\"\n", shell_quote(gate_in(place).native()), shell_quote(program->native())));
  }
  return written;
}

void avoid_outside_servers(const Path& place, Environment& environment) {
  if (is_folder(scripts_in(place)) && environment.has("PATH")) environment.prepend("PATH", scripts_in(place));
  // The capture agent sends there a client that was named by its full path.
  environment.set("WARPMEND_GATE", gate_in(place));
  environment.set("WARPMEND_GATED", "/" + join({clients.begin(), clients.end()}, "/") + "/");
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
