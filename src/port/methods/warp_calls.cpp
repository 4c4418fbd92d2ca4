// Before Volta these calls worked among all the lanes that came to them. The mask must name just those: with
// one too many the warp can hang, and with one too few the result is wrong. So it is the whole warp where
// every lane provably comes, and a ballot taken before the branch where a plain `if` decides. Elsewhere
// __activemask() is all that is left. That never hangs, but the GPU is free to bring the lanes in groups, so
// the user is told.
#include <algorithm>
#include <array>

#include "port/code/functions.hpp"
#include "port/code/lane_analysis.hpp"
#include "port/methods/methods.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

constexpr std::string_view whole_warp = "0xffffffffu";
constexpr std::array<std::string_view, 7> maskless_calls{"__shfl",   "__shfl_up", "__shfl_down", "__shfl_xor",
                                                         "__ballot", "__any",     "__all"};

const Pattern& maskless_instruction() {
  static const Pattern instruction(
      R"((?:^|\W|\\[nt])(shfl|vote)\.(?:up|down|bfly|idx|all|any|uni|ballot)\b)");
  return instruction;
}

bool is_maskless_call(const CompiledCode& code, std::size_t token) {
  return has(maskless_calls, code[token]) && code[after_template_arguments(code, token + 1)] == "(";
}

/// CUDA 9 brought the overloads for these.
bool takes_a_plain_number(const CompiledCode& code, const CodeDefinition& function) {
  static const Pattern number(
      R"((?:const )?(?:(?:unsigned|long|int|float|double|u?int64_t|size_t)\s+)+(?:const )?&?\s*\w+)");
  const auto parameters = parameters_of(code, function);
  return !parameters.empty() && number.matches_whole(code.text_of(parameters.front()));
}

class WarpPort {
 public:
  WarpPort(const Port& port, const LaneAnalysis& divergence, PortedFile& file)
      : port_(port), divergence_(divergence), file_(file), code_(file.device_code) {}

  void run() {
    remove_needless_overloads();
    for (std::size_t i = 0; i < code_.size(); ++i) {
      if (file_.edits.replaces(code_.begin_of(i))) continue;
      if (is_maskless_call(code_, i)) port_call(i);
      if (code_[i] == "asm" || code_[i] == "__asm__" || code_[i] == "__asm") port_assembly(i);
    }
  }

 private:
  /// They would clash with the toolkit's on the host's side too.
  void remove_needless_overloads() {
    const auto& code = file_.code;
    for (const auto& function : code.definitions()) {
      if (function.is_macro || !has(maskless_calls, code[function.name]) ||
          !takes_a_plain_number(code, function))
        continue;
      auto removal =
          file_.edits.removal(code.begin_of(function.whole.begin), code.end_of(function.whole.end - 1));
      if (file_.edits.add(removal)) file_.note(port_, code, function.whole, function.name);
    }
  }

  /// The variable that holds the lanes which take `branch`. It is declared when it is first asked for.
  std::string lanes_in(const CodeControl& branch, const std::string& outer) {
    auto& name = masks_[{branch.start, branch.kind}];
    if (!name.empty()) return name;
    const auto number = ++masks_in_function_[code_.definition_at(branch.start)];
    name = number == 1 ? "branch_lanes" : format("branch_lanes{}", number);
    std::string condition(code_.text_of(branch.condition));
    // The ballot takes an int, which would cut a pointer or a fraction short.
    bool is_boolean = code_[branch.condition.begin] == "!";
    for (auto i = branch.condition.begin; i < branch.condition.end; i = code_.after(i))
      is_boolean = is_boolean || has(Strings{"<", "<=", ">=", "==", "!=", "&&", "||"}, code_[i]);
    if (branch.kind == CodeControl::Kind::if_false) {
      condition = "!(" + condition + ")";
    } else if (!is_boolean || code_.mentions(branch.condition, "?")) {
      condition = "!!(" + condition + ")";
    }
    const auto at = code_.begin_of(branch.start);
    file_.edits.add({at, at,
                     format("const unsigned {} = __ballot_sync({}, {});{}", name, outer, condition,
                            file_.edits.starts_line(at) ? "\n" + file_.indent_at(at) : " ")});
    return name;
  }

  /// Empty where the lanes cannot be told.
  std::string mask_at(std::size_t token) {
    const auto* function = code_.definition_at(token);
    if (function != nullptr && !function->is_macro && has(maskless_calls, code_[function->name]))
      return "lanes";
    const auto branches = divergence_.branches_to(code_, token);
    std::string mask(branches ? whole_warp : "");
    for (const auto& branch : branches.value_or(std::vector<CodeControl>())) mask = lanes_in(branch, mask);
    return mask;
  }

  /// Once for each function.
  std::string doubt_at(std::size_t token) {
    return doubted_.insert(code_.definition_at(token)).second ? port_.check : "";
  }

  void port_call(std::size_t name) {
    const auto* function = code_.definition_at(name);
    if (function && function->is_macro && function->name == name) return;
    const bool is_declaration = function == nullptr || !function->body.holds(name);
    const auto mask = is_declaration ? "unsigned lanes" : mask_at(name);
    const auto first = after_template_arguments(code_, name + 1) + 1;
    if (first >= code_.size()) return;
    const auto arguments = code_.begin_of(first);
    if (file_.edits.add(
            std::array{RangeEdit{code_.end_of(name), code_.end_of(name), "_sync"},
                       RangeEdit{arguments, arguments, (mask.empty() ? "__activemask()" : mask) + ", "}}))
      file_.note(port_, code_, {name, name + 1}, name, mask.empty() ? doubt_at(name) : "");
  }

  /// The mask goes into the text, since a new operand would renumber the others.
  void port_assembly(std::size_t keyword) {
    const auto first = keyword + (code_[keyword + 1] == "(" ? 2 : 3);
    auto end = first;
    while (code_[end].starts_with('"')) ++end;
    const auto text = code_.text_of({first, end});
    if (!text.ends_with('"') || !maskless_instruction().found_in(text)) return;
    const auto branches = divergence_.branches_to(code_, keyword);
    const bool has_all_lanes = branches && branches->empty();
    const auto offset_of = [&](const char* byte) {
      return static_cast<std::size_t>(byte - file_.surveyed.text.data());
    };
    std::vector<RangeEdit> edits;
    std::string instruction;
    bool is_open = false;
    for (auto i = first; i < end; ++i) {
      for (auto rest = code_[i]; !rest.empty();) {
        const auto piece = rest.substr(0, rest.find(';'));
        if (const auto match = maskless_instruction().find(piece)) {
          instruction = (*match)[1];
          const auto at = offset_of((*match)[1].data()) + instruction.size();
          edits.push_back({at, at, ".sync"});
          is_open = true;
        }
        if (const auto at = offset_of(piece.data()) + piece.size();
            piece.size() < rest.size() && std::exchange(is_open, false))
          edits.push_back({at, at, has_all_lanes ? ", 0xffffffff" : ", lanes"});
        rest.remove_prefix(std::min(piece.size() + 1, rest.size()));
      }
    }
    if (!has_all_lanes) {
      edits.insert(edits.begin(), {code_.begin_of(first) + 1, code_.begin_of(first) + 1,
                                   "{ .reg .b32 lanes; activemask.b32 lanes; "});
      edits.push_back({code_.end_of(end - 1) - 1, code_.end_of(end - 1) - 1, " }"});
    }
    if (instruction.empty() || !file_.edits.add(edits)) return;
    file_.note(port_, code_, {keyword, end}, keyword, has_all_lanes ? "" : doubt_at(keyword));
    file_.changes.back().name = instruction;
  }

  const Port& port_;
  const LaneAnalysis& divergence_;
  PortedFile& file_;
  const CompiledCode& code_;
  std::map<std::pair<std::size_t, CodeControl::Kind>, std::string> masks_;
  std::map<const CodeDefinition*, int> masks_in_function_;
  std::set<const CodeDefinition*> doubted_;
};

}  // namespace

void port_warp_calls(const Port& port, PortedFiles& files) {
  const auto is_concerned = [&](const PortedFile& file) {
    const auto& names = file.surveyed.is_declared;
    return file.needs(port) &&
           (std::ranges::any_of(maskless_calls, [&](auto name) { return names.contains(name); }) ||
            maskless_instruction().found_in(file.surveyed.text));
  };
  if (std::ranges::none_of(files, is_concerned)) return;
  const LaneAnalysis divergence(mapped(files, [](const PortedFile& file) { return &file.device_code; }));
  for (auto& file : files) {
    if (is_concerned(file)) WarpPort(port, divergence, file).run();
  }
}

}  // namespace warpmend
