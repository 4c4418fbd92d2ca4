#include "capture/replay.hpp"

#include "util/lists.hpp"
#include "util/pattern.hpp"

namespace warpmend {
namespace {

void drop_side_outputs(CompilerLine& line) {
  line.remove({"-o", "-odir", "-keep", "-keep-dir", "-save-temps", "-time", "-run", "-v"});
  line.remove_with(trait::lists_headers);
  static const Pattern writes_a_file(R"(-Wp,-M|-MM?D\b|-Map[=,]|--dependency-file|-save-temps)");
  Strings kept;
  for (const auto& option : line.options()) {
    if (option.name.empty() || !writes_a_file.found_in(join(option.words, " "))) append(kept, option.words);
  }
  line = line.with_words(kept);
}

}  // namespace

Stage failing_stage(const CompileCall& call) {
  static const Pattern first_error(
      R"((?m)^(nvcc fatal)|^(ptxas\b.*(?:error|fatal))|(\(\d+\): (?:catastrophic )?error)|(: (?:fatal )?error: )|)"
      R"((^nvlink (?:error|fatal)|undefined reference|multiple definition|\bld(?:\.\w+)?: ))");
  const auto match = first_error.find(call.messages);
  if (!match || !(*match)[5].empty() || call.line.sources().empty()) {
    return match && !(*match)[1].empty() ? Stage::options : Stage::link;
  }
  if (!(*match)[1].empty()) return Stage::options;
  if (!(*match)[2].empty()) return Stage::device_assembler;
  return (*match)[3].empty() ? Stage::object : Stage::front_ends;
}

std::string failing_source(const CompileCall& call) {
  const auto sources = call.line.sources();
  if (sources.size() == 1) return sources.front();
  for (const auto& source : sources) {
    if (contains(call.messages, "compilation of \"" + source + "\"")) return source;
  }
  return "";
}

Command replay_command(const CompileCall& call, Stage stage, const std::string& source, const Path& scratch) {
  auto line = call.line;
  drop_side_outputs(line);
  const bool ends_early_anyway =
      line.has_any({"-E", "-M", "-MM", "-S", "-ptx", "-cubin", "-fatbin", "-cuda", "-optix-ir"});
  if (stage == Stage::options) {
    // In CUDA 12.1 to 12.6 at least, --dryrun can fail beside -t 0.
    line.remove({"-t"});
    line.add({"--dryrun"});
  } else if (stage == Stage::preprocessor) {
    line.keep_source(source);
    line.remove({"-c", "-dc", "-dw", "-S", "-ptx", "-cubin", "-fatbin", "-lib", "-dlink", "-fsyntax-only",
                 "-t", "-M", "-MM"});
    line.add({"-E"});
  } else if (stage != Stage::link && !source.empty() && !ends_early_anyway) {
    line.keep_source(source);
    if (call.compiles_cuda()) {
      call.driver().stop_after(line, stage);
    } else if (line.links()) {
      line.add({"-c"});
    }
  }
  const bool several_outputs =
      call.driver().wraps_host_compiler() && !line.links() && line.sources().size() > 1;
  line.add(several_outputs ? Strings{"-odir", scratch} : Strings{"-o", scratch / "output"});

  Command command{.arguments = {call.program},
                  .environment = *call.environment,
                  .folder = call.folder,
                  .output_limit = mebibyte};
  append(command.arguments, line.words());
  command.environment.set("TMPDIR", scratch);
  return command;
}

}  // namespace warpmend
