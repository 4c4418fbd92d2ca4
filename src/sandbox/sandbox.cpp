#include "sandbox/sandbox.hpp"

#include "sandbox/copy/copy_sandbox.hpp"
#include "sandbox/outside_servers.hpp"
#include "sandbox/overlay/overlay_sandbox.hpp"
#include "sandbox/ptrace/ptrace_sandbox.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

Result<std::unique_ptr<Sandbox>> open_sandbox(SandboxPlan plan, bool is_new) {
  plan.shared.push_back(plan.place / "tmp");
  if (!is_new) plan.hidden.clear();
  std::erase_if(plan.hidden, [&](const Path& path) { return is_within(plan.place, path); });
  switch (plan.kind) {
    case SandboxKind::overlay:
      return is_new ? overlay_sandbox(plan) : fail("an overlay cannot be opened again");
    case SandboxKind::ptrace: return ptrace_sandbox(plan);
    case SandboxKind::landlock:
    case SandboxKind::none: break;
  }
  return copy_sandbox(plan, is_new);
}

}  // namespace

Result<std::unique_ptr<Sandbox>> Sandbox::create(const SandboxPlan& plan) {
  return make_folders(plan.place / "tmp")
      .and_then([&] {
        return plan.kind == SandboxKind::none ? Result<>()
                                              : block_outside_servers(plan.place, plan.environment);
      })
      .and_then([&] { return open_sandbox(plan, true); });
}

Result<std::unique_ptr<Sandbox>> Sandbox::reopen(const SandboxPlan& plan) {
  return open_sandbox(plan, false);
}

Command Sandbox::confined(Command command) const {
  if (command.folder.empty()) command.folder = current_folder();
  command.environment.set("TMPDIR", temporaries());
  command.environment.set("PWD", command.folder);
  if (kind_ != SandboxKind::none) avoid_outside_servers(place_, command.environment);
  confine(command);
  return command;
}

std::string Sandbox::refusal() const {
  const auto program = blocked_program(place_);
  return program.empty() ? ""
                         : program + " would work outside the sandbox; --sandbox none allows that, in a copy";
}

std::string Sandbox::limit_in(std::string_view output) const {
  const auto line = line_about_limits(output);
  if (line.empty()) return "";
  return format("the {} sandbox stood in the way ({}); --sandbox chooses another", id_of(kind_),
                shortened(trim(to_original(line)), 160));
}

Paths Sandbox::list(const Path& folder) const {
  return mapped(list_folder(locate(folder)), [&](const Path& entry) { return folder / entry.filename(); });
}

Paths Sandbox::glob(const Path& base, std::string_view wildcard) const {
  Paths found{base};
  for (const auto& component : split(wildcard, "/")) {
    Paths next;
    for (const auto& folder : found) {
      if (component.find_first_of("*?[") == std::string::npos) {
        if (path_exists(locate(folder / component))) next.push_back(folder / component);
        continue;
      }
      for (const auto& entry : glob_in(locate(folder), component)) next.push_back(folder / entry.filename());
    }
    found = std::move(next);
  }
  return found;
}

}  // namespace warpmend
