#include "commands/fix/search/effects.hpp"

#include "compiler/device_targets.hpp"
#include "edit/include_text.hpp"
#include "project/flag_text.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

/// Each overload makes one change, and is false when it cannot.
struct Effect {
  CompileCall& call;
  Environment& environment;

  bool compiles_all_it_links() const {
    return !call.line.sources().empty() && call.line.sources().size() == call.line.values("").size();
  }

  bool operator()(const TargetEdit& change) const {
    if (!call.is_of_cuda_compiler()) return !call.line.links();
    call.driver().set_targets(call.line, change.code());
    return compiles_all_it_links();
  }

  bool operator()(const UseToolkit& change) const {
    const auto reroot = [&](const std::string& text) { return reroot_toolkit_paths(text, change); };
    const auto before = call.line.words();
    call.line = call.line.with_words(mapped(before, reroot));
    if (call.reads_cuda()) call.driver().set_toolkit(call.line, change.toolkit.place());
    for (const auto* name : {"CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"}) {
      if (const auto old = environment.get(name); reroot(old) != old) environment.prepend(name, reroot(old));
    }
    const bool is_the_toolkits = call.driver().wraps_host_compiler();
    if (is_the_toolkits) call.program = change.toolkit.nvcc;
    return compiles_all_it_links() && (is_the_toolkits || call.line.words() != before);
  }

  bool operator()(const UseHostCompiler& change) const {
    if (call.driver().wraps_host_compiler()) {
      call.driver().set_host(call.line, change.compiler.cxx);
    } else if (change.for_all_sources) {
      const bool is_c = !contains(call.program.filename().native(), "++") && !change.compiler.cc.empty();
      call.program = is_c ? change.compiler.cc : change.compiler.cxx;
    }
    return compiles_all_it_links();
  }

  bool operator()(const AddIncludes& change) const {
    const bool has_c =
        std::ranges::any_of(call.line.sources(), [](const auto& name) { return name.ends_with(".c"); });
    for (const auto& include : change.includes) {
      const auto header = has_c ? c_header_for(include.header) : include.header;
      // Forcing a header on a file that did not ask for it could break that file.
      if (contains(call.messages, include.file.filename().native())) call.line.add({"-include", header});
    }
    return true;
  }

  bool operator()(const SetStandard& change) const {
    call.line.remove({"-std"});
    call.line.add({format("-std=c++{}", change.year)});
    return compiles_all_it_links();
  }

  bool operator()(const AddCudaFlags& change) const {
    if (call.is_of_cuda_compiler()) call.line.add(change.flags);
    return compiles_all_it_links() || (call.is_of_cuda_compiler() && change.flags.front().starts_with("-l"));
  }

  bool operator()(const ReplaceFlag& change) const {
    Strings words;
    for (const auto& option : call.line.options()) {
      const auto& word = option.words.front();
      append(words,
             word == change.flag || word.starts_with(change.flag + "=") ? change.replacement : option.words);
    }
    call.line = call.line.with_words(words);
    return true;
  }

  bool operator()(const LinkDeviceCode& change) const {
    return !change.link_step_only &&
           (*this)(AddCudaFlags{call.driver().from_nvcc({"-rdc=true"}, true).value_or(Strings{"-rdc=true"})});
  }

  bool operator()(const UseLibrary& change) const {
    if (!change.place.include_folder.empty()) environment.prepend("CPATH", change.place.include_folder);
    if (!change.place.file.empty()) environment.prepend("LIBRARY_PATH", change.place.file.parent_path());
    if (!change.link_name.empty()) call.line.add({"-l" + change.link_name});
    return true;
  }

  bool operator()(const SetVariable& change) const {
    environment.unset(change.name);
    // What the build files make of a value, a replay cannot show.
    return change.value.empty();
  }

  bool operator()(const AddHostFlags& change) const {
    if (change.is_for(call) && !call.driver().wraps_host_compiler()) call.line.add(change.flags);
    return compiles_all_it_links();
  }

  /// The files are edited, and the call stays.
  bool operator()(const EditSources& /*change*/) const { return compiles_all_it_links(); }
  bool operator()(const RenamePackage& /*change*/) const { return false; }
  bool operator()(const AddPipOption& /*change*/) const { return false; }
  bool operator()(const SetRunPath& /*change*/) const { return false; }
  bool operator()(const LimitJobs& /*change*/) const { return false; }
  bool operator()(const SetSwitch& /*change*/) const { return false; }
};

}  // namespace

std::optional<CompileCall> call_after(CompileCall call, const std::vector<Change>& changes) {
  auto environment = *call.environment;
  for (const auto& change : changes) {
    if (!std::visit(Effect{call, environment}, change)) return std::nullopt;
  }
  call.environment = std::make_shared<const Environment>(std::move(environment));
  return call;
}

}  // namespace warpmend
