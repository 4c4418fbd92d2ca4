#include "commands/fix/proof/compile_comparison.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/pattern.hpp"

namespace warpmend {
namespace {

constexpr std::string_view target_options =
    "(?:-arch|-code|-gencode|--(?:no-)?offload-arch)=.*|-Wno-deprecated-gpu-targets";
constexpr std::string_view place_options =
    "(?:-[ILl]|-isystem|--sysroot|--cuda-path|-Xlinker=|-Wl,).*|-pthread";
constexpr std::string_view standards = "-std=.*";

/// One spelling of each option, without those that differ from run to run or only say where results go.
std::set<std::string> settings_of(const CompilerLine& line) {
  static const Pattern incidental(
      R"(|-o|-c|-odir|-keep-dir|-M.*|-Wp,-M.*|-frandom-seed.*|-f\w+-prefix-map.*|-f(?:no-)?(?:diagnostics-color|color-diagnostics).*)");
  static const Pattern varies(
      R"((?i)^-D(?:\w*(?:date|time|stamp|version|commit|hash|rev|git|build|seed)\w*=|\w+=.*/))");
  static const Pattern temporary(R"(/(?:warpmend-\w{6}|pip-[\w-]+|tmp[\w.]{6,})\b)");
  std::set<std::string> settings;
  for (const auto& [name, value, words, traits] : line.options()) {
    if (name == "-Xcompiler") {
      settings.merge(settings_of(CompilerLine(split(value, ", \""), CompilerKind::gcc)));
      continue;
    }
    auto setting = format("{}{}{}", name, name.size() == 2 || value.empty() ? "" : "=", value);
    if (varies.found_in(setting)) setting.resize(setting.find('='));
    if (!incidental.matches_whole(name) && !temporary.found_in(setting)) settings.insert(std::move(setting));
  }
  return settings;
}

/// What a plan says that it does to a compile's options.
struct StatedChanges {
  Strings expressions;
  /// The project's build files may see the change and add options of their own.
  bool may_add = false;
  bool changes_targets = false;
  bool flips_a_switch = false;

  void allow(std::initializer_list<std::string_view> more) {
    expressions.insert(expressions.end(), more.begin(), more.end());
  }
  void allow_flags(const Strings& flags) {
    for (const auto kind : {CompilerKind::nvcc, CompilerKind::gcc})
      append(expressions, mapped(settings_of(CompilerLine(flags, kind)), Pattern::escape));
  }

  void operator()(const TargetEdit& /*change*/) {
    allow({target_options});
    may_add = changes_targets = true;
  }
  void operator()(const UseToolkit& /*change*/) {
    allow({target_options, place_options, standards, "-ccbin=.*"});
    may_add = changes_targets = true;
  }
  void operator()(const UseHostCompiler& /*change*/) {
    allow({place_options, standards, "-ccbin=.*"});
    may_add = true;
  }
  void operator()(const UseLibrary& /*change*/) {
    allow({place_options});
    may_add = true;
  }
  void operator()(const AddIncludes& /*change*/) { allow({"-include=.*"}); }
  void operator()(const SetStandard& /*change*/) { allow({standards}); }
  void operator()(const AddCudaFlags& change) { allow_flags(change.flags); }
  void operator()(const ReplaceFlag& change) {
    allow_flags({change.flag});
    allow_flags(change.replacement);
  }
  void operator()(const LinkDeviceCode& /*change*/) {
    allow({"-rdc=true|-dc|-dlink|-fgpu-rdc|--offload-new-driver", place_options, target_options});
  }
  void operator()(const SetRunPath& /*change*/) { allow({"(?:-Xlinker=|-Wl,)-rpath.*"}); }
  void operator()(const SetSwitch& /*change*/) { flips_a_switch = true; }
  void operator()(const AddHostFlags& change) { allow_flags(change.flags); }
  void operator()(const RenamePackage& /*change*/) {
    allow({place_options});
    may_add = true;
  }
  void operator()(const AddPipOption& /*change*/) { allow({place_options}); }
  void operator()(const EditSources& /*change*/) {}
  void operator()(const LimitJobs& /*change*/) {}
  void operator()(const SetVariable& change) {
    if (!change.value.empty()) allow({place_options});
  }
};

class Comparison {
 public:
  explicit Comparison(const Plan& plan) {
    for (const auto& step : plan) {
      for (const auto& change : step.candidate.changes) std::visit(stated_, change);
    }
    covered_.emplace(join(stated_.expressions, "|"));
  }

  void compare(const CompileCall& before, const CompileCall& after) {
    static const Pattern names_a_target(R"((?i)^-D\w*(?:arch|sm_?\d|_sm\b|compute|cuda_?ver|gpu))");
    static const Pattern changes_results(R"(^-(?:DNDEBUG|U|O|G$|fmad|ftz|prec-)|fast[_-]math)");
    const auto old = settings_of(before.line);
    const auto now = settings_of(after.line);
    Strings dropped;
    Strings added;
    for (const auto& setting : old) {
      if (now.contains(setting) || covered_->matches_whole(setting)) continue;
      const bool follows = stated_.changes_targets && names_a_target.found_in(setting);
      (stated_.flips_a_switch || follows ? dropped_ : dropped).push_back(setting);
    }
    for (const auto& setting : now) {
      if (old.contains(setting) || covered_->matches_whole(setting)) continue;
      const bool follows = (stated_.flips_a_switch && setting != "-DNDEBUG") ||
                           (stated_.may_add && !changes_results.found_in(setting));
      (follows ? added_ : added).push_back(setting);
    }
    if (optimises_at_link(before) && !optimises_at_link(after))
      dropped.emplace_back("link-time optimisation");
    if (!dropped.empty()) refute(format("drops {} from {}", list_in_words(dropped), name_of(after)));
    if (!added.empty()) refute(format("adds {} to {}", list_in_words(added), name_of(after)));
  }

  void note_missing(const CompileCall& before) {
    if (stated_.flips_a_switch || stated_.changes_targets) left_out_.push_back(name_of(before));
    const bool is_for_one_target = Pattern(R"((?i)sm_?\d\d|arch)").found_in(name_of(before));
    if (!stated_.flips_a_switch && !(stated_.changes_targets && is_for_one_target))
      refute("leaves out " + name_of(before));
  }

  CompileDifferences finish() {
    for (const auto& [verb, list] :
         {std::pair{"adds ", &added_}, {"drops ", &dropped_}, {"leaves out ", &left_out_}}) {
      const std::set distinct(list->begin(), list->end());
      if (!distinct.empty())
        result_.side_effects.push_back(verb + list_in_words({distinct.begin(), distinct.end()}, 8));
    }
    return result_;
  }

 private:
  static bool optimises_at_link(const CompileCall& call) {
    const auto code = join(call.line.values("-gencode"), " ") + join(call.line.values("-code"), " ") +
                      call.line.last("-arch");
    return contains(code, "lto_") || call.line.has_any({"-dlto"});
  }

  static std::string name_of(const CompileCall& call) {
    const auto sources = call.source_paths();
    return (sources.empty() ? call.output() : sources.front()).filename();
  }

  void refute(const std::string& difference) {
    if (result_.unstated.empty()) result_.unstated = "also " + difference;
  }

  StatedChanges stated_;
  std::optional<Pattern> covered_;
  Strings added_, dropped_, left_out_;
  CompileDifferences result_;
};

/// The calls by what they compile; a link by what it writes.
std::map<Paths, CallList> by_subject(const CallList& calls) {
  std::map<Paths, CallList> groups;
  for (const auto* call : calls) {
    const auto sources = call->source_paths();
    groups[sources.empty() ? Paths{call->output()} : sources].push_back(call);
  }
  return groups;
}

}  // namespace

CompileDifferences compare_compiles(const CallList& before, const CallList& after, const Plan& plan) {
  Comparison comparison(plan);
  const auto old = by_subject(before);
  const auto now = by_subject(after);
  bool is_incomplete = false;
  for (const auto& [subject, calls] : now) {
    const auto earlier = old.contains(subject) ? old.at(subject) : CallList();
    for (const auto* call : calls) {
      auto twin = std::ranges::find(earlier.rbegin(), earlier.rend(), call->output(), &CompileCall::output);
      // The output may go to a temporary folder.
      if (earlier.size() == 1 && calls.size() == 1) twin = earlier.rbegin();
      is_incomplete = is_incomplete || twin == earlier.rend();
      if (twin != earlier.rend() && (*twin)->driver().dialect() == call->driver().dialect())
        comparison.compare(**twin, *call);
    }
  }
  std::set<Path> compiled;
  for (const auto& [subject, calls] : now) compiled.insert(subject.begin(), subject.end());
  for (const auto& [subject, calls] : old) {
    if (!calls.front()->line.sources().empty() && !compiled.contains(subject.front()) &&
        is_file(subject.front()))
      comparison.note_missing(*calls.front());
  }
  auto differences = comparison.finish();
  differences.is_incomplete = is_incomplete;
  return differences;
}

}  // namespace warpmend
