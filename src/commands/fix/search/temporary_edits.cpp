#include "commands/fix/search/temporary_edits.hpp"

#include "util/format.hpp"
#include "util/shell_quote.hpp"

namespace warpmend {

TemporaryEdits::TemporaryEdits(const Workspace& workspace, const EditedFiles& edits) : workspace_(workspace) {
  Contents wanted;
  for (const auto& [path, edit] : edits) {
    const auto text = read_file(workspace.sandbox().locate(path));
    if (text == edit.after) continue;
    old_[path] = text ? std::optional(*text) : std::nullopt;
    wanted[path] = edit.after;
  }
  were_made_ = write(wanted);
}

TemporaryEdits::~TemporaryEdits() { write(old_); }

bool TemporaryEdits::write(const Contents& contents) const {
  if (contents.empty()) return true;
  const auto& sandbox = workspace_.sandbox();
  const auto scratch = Scratch::create_in(sandbox.temporaries());
  if (!scratch) return false;
  // Only a process inside can write there.
  std::string script = "set -e\n";
  std::size_t number = 0;
  for (const auto& [path, content] : contents) {
    const auto target = shell_quote(sandbox.to_trial(path.native()));
    const auto copy = scratch->path() / std::to_string(++number);
    if (content && !write_file(copy, *content)) return false;
    script += content ? format("cp -f {} {}\n", copy.string(), target) : format("rm -f {}\n", target);
  }
  const auto file = scratch->path() / "script";
  const auto finished = write_file(file, script).and_then([&] {
    return workspace_.run(workspace_.command("sh " + file.string()));
  });
  return finished && finished->succeeded();
}

}  // namespace warpmend
