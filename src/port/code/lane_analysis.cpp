#include "port/code/lane_analysis.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "port/code/functions.hpp"
#include "util/lists.hpp"
#include "util/pattern.hpp"
#include "util/text.hpp"

namespace warpmend {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return has(words, word);
}

bool is_assignment(std::string_view word) {
  return is_one_of(word, {"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--"});
}

/// Keywords, and functions whose result depends on their arguments alone.
bool is_pure(std::string_view name) {
  static const Pattern pure(
      R"(u?(?:int|long|short|char)(?:\d+_t)?|unsigned|signed|float|double|bool|size_t|auto|const|true|false|sizeof|)"
      R"(\w+_cast|f?(?:min|max|abs)f?|(?:ceil|floor|log2|sqrt)f?|__(?:popc|ffs|clz|brev)(?:ll)?|__ldg|__u?mul24|)"
      R"(blockIdx|blockDim|gridDim|warpSize)");
  return pure.matches_whole(name);
}

bool is_member_at(const CompiledCode& code, std::size_t name) {
  return is_one_of(code[name - 1], {".", "->"});
}

/// What the brackets after a name hold; nothing if it is not called.
std::optional<TokenRange> arguments_after(const CompiledCode& code, std::size_t name) {
  const auto bracket = after_template_arguments(code, name + 1);
  return code[bracket] == "(" ? std::optional(TokenRange{bracket + 1, code.partner(bracket)}) : std::nullopt;
}

/// From `start` to the comma, semicolon or bracket that ends the expression.
TokenRange expression_from(const CompiledCode& code, std::size_t start) {
  auto end = start;
  while (!is_one_of(code[end], {",", ";", ")", "]", "}", ""}))
    end = std::max(code.after(end), after_template_arguments(code, end));
  return {start, end};
}

/// Whether its condition can be tested once more, in a statement put before it.
bool can_be_repeated(const CompiledCode& code, const CodeControl& control) {
  for (auto i = control.condition.begin; i < control.condition.end; ++i) {
    if (is_assignment(code[i]) || (code.token(i).is_name() && code[i + 1] == "(" && !is_pure(code[i])))
      return false;
  }
  return control.is_branch() && is_one_of(code[control.start - 1], {";", "{", "}"});
}

}  // namespace

std::size_t LaneAnalysis::Function::facts() const {
  const std::array flags{is_reached, is_entered_by_some, returns_varying};
  return varying.size() + divergent.size() + (std::string_view::npos - first_return) +
         static_cast<std::size_t>(std::ranges::count(flags, true));
}

LaneAnalysis::LaneAnalysis(const std::vector<const CompiledCode*>& files) {
  for (const auto* code : files) {
    read_numbers(*code);
    for (const auto& definition : code->definitions()) add_function(*code, definition);
  }
  for (auto& [definition, function] : functions_) {
    // Nothing names an operator or a constructor where it is used.
    const auto& code = *function.code;
    const bool is_constructor =
        definition->is_member && (code[definition->name - 1].starts_with("__") ||
                                  is_one_of(code[definition->name - 1], {"explicit", "~"}));
    if (definition->is_kernel) reach(function, false);
    if (definition->is_on_device && (code[definition->name] == "operator" || is_constructor))
      reach(function, true);
  }
  for (std::size_t known = 0, before = 1; known != before;) {
    before = std::exchange(known, 0);
    for (auto& [definition, function] : functions_) {
      if (function.is_reached) follow(function);
    }
    for (const auto& [definition, function] : functions_) known += function.facts();
  }
}

void LaneAnalysis::add_function(const CompiledCode& code, const CodeDefinition& definition) {
  auto& function = functions_[&definition] = {&code, &definition};
  by_name_.emplace(code[definition.name], &function);
  bool assigns = false;
  for (auto i = definition.body.begin; i < definition.body.end; ++i)
    assigns = assigns || is_assignment(code[i]);
  for (const auto parameter : parameters_of(code, definition)) {
    auto name = parameter.begin;
    while (name + 1 < parameter.end && !is_one_of(code[name + 1], {"=", "["})) ++name;
    function.parameters.push_back(code[name]);
    function.may_change_parameter.push_back(
        definition.is_macro ? assigns : code.mentions(parameter, "&") && !code.mentions(parameter, "const"));
  }
}

void LaneAnalysis::read_numbers(const CompiledCode& code) {
  for (std::size_t i = 2; i < code.size(); ++i) {
    const bool is_macro = code[i - 2] == "define" && code[i + 1].empty();
    const bool is_constant =
        code[i - 1] == "=" && code[i + 1] == ";" && is_one_of(code[i - 4], {"const", "constexpr"});
    if (!is_macro && !is_constant) continue;
    const auto [known, is_new] = numbers_.try_emplace(code[i - (is_macro ? 1 : 2)], code[i]);
    if (known->second != code[i]) known->second = "";
  }
}

bool LaneAnalysis::is_warp_number(const Function& function, std::size_t token) const {
  const auto& code = *function.code;
  const bool is_shift = code[token + 3] == ">" && code[token + 4] == ">";
  const auto operand = token + (is_shift ? 5 : 4);
  const auto number = numbers_.contains(code[operand]) ? numbers_.at(code[operand]) : code[operand];
  const auto body = code.text_of(function.definition->body);
  return code[token + 2] == "x" && is_one_of(code[token - 1], {"=", "("}) &&
         is_one_of(code[operand + 1], {";", ")"}) &&
         (is_shift ? number == "5" : code[token + 3] == "/" && is_one_of(number, {"32", "warpSize"})) &&
         !contains(body, "threadIdx.y") && !contains(body, "threadIdx.z");
}

void LaneAnalysis::reach(Function& function, bool by_some) {
  if (by_some) {
    function.is_entered_by_some = true;
    for (const auto name : function.parameters) function.varying.emplace(name, 0);
  }
  if (std::exchange(function.is_reached, true)) return;
  const auto& code = *function.code;
  const auto body = function.definition->body;
  function.controls = controls_in(code, body);
  function.locals.insert(function.parameters.begin(), function.parameters.end());
  for (auto i = body.begin + 1; i < body.end; ++i) {
    if (code.token(i - 1).is_name() && !is_one_of(code[i - 1], {"return", "else"}))
      function.locals.insert(code[i]);
    if (code[i - 1] != "__shared__") continue;
    auto name = i;
    while (!is_one_of(code[name + 1], {"[", ";", ",", ""})) ++name;
    function.shared.insert(code[name]);
  }
}

void LaneAnalysis::follow(Function& function) {
  const auto& code = *function.code;
  for (std::size_t i = 0; i < function.controls.size(); ++i) {
    const auto& control = function.controls[i];
    if (control.kind == CodeControl::Kind::unknown || varies(function, control.condition))
      function.divergent.insert(i);
  }
  if (function.definition->is_macro && varies(function, function.definition->body))
    function.returns_varying = true;
  for (auto i = function.definition->body.begin; i < function.definition->body.end; ++i) {
    if (!code.token(i).is_name()) continue;
    follow_jump(function, i);
    follow_use(function, i);
    if (!is_member_at(code, i)) follow_assignment(function, i);
  }
}

void LaneAnalysis::follow_assignment(Function& function, std::size_t name) const {
  const auto& code = *function.code;
  const auto variable = variable_at(function, name);
  const bool is_declared = code.token(name - 1).is_name() || code[name - 1] == ">";
  auto end = name + 1;
  while (is_one_of(code[end], {"[", "."})) end = code[end] == "[" ? code.after(end) : end + 2;
  const bool is_constructed =
      is_declared && is_one_of(code[name + 1], {"(", "{"}) && !is_one_of(code[name - 1], {"return", "else"});
  // Through its address, a method or an asm operand it may get any value.
  const bool escapes =
      (code[name - 1] == "&" && is_one_of(code[name - 2], {"(", ",", "=", ")"})) ||
      (code[name - 1] == "(" && (code[name - 2].starts_with("\"=") || code[name - 2].starts_with("\"+"))) ||
      (end > name + 1 && code[end] == "(");
  const bool is_set = is_assignment(code[end]) || is_one_of(code[name - 1], {"++", "--"}) || is_constructed;
  const TokenRange value{name + 1, expression_from(code, end).end};
  if (escapes ||
      (is_set && (varies(function, value) || is_in_divergent_control(function, name, variable.second) ||
                  is_behind_varying_operand(function, name))))
    function.varying.insert(variable);
}

void LaneAnalysis::follow_jump(Function& function, std::size_t jump) const {
  const auto& code = *function.code;
  const auto in_macro = [&](std::string_view word) {
    const auto [first, last] = by_name_.equal_range(code[jump]);
    return std::any_of(first, last, [&](const auto& entry) {
      return entry.second->definition->is_macro &&
             entry.second->code->mentions(entry.second->definition->body, word);
    });
  };
  const auto jumps = [&](std::string_view word) {
    return in_macro(word) || (code[jump] == word && is_in_divergent_control(function, jump));
  };
  const bool returns = jumps("return");
  if (returns || (code[jump] == "return" && varies(function, expression_from(code, jump + 1))))
    function.returns_varying = true;
  if (jumps("goto")) function.first_return = 0;
  // Lanes that have left the kernel are not waited for.
  const bool leaves = returns && !function.definition->is_kernel;
  if (leaves) function.first_return = std::min(function.first_return, jump);
  const bool continues = jumps("continue");
  if (!leaves && !continues && !jumps("break")) return;
  for (auto i = function.controls.size(); i-- > 0;) {
    const auto& control = function.controls[i];
    if (control.is_branch() || !control.body.holds(jump)) continue;
    function.divergent.insert(i);
    if (!leaves && (!continues || control.kind != CodeControl::Kind::choice)) break;
  }
}

void LaneAnalysis::follow_use(Function& function, std::size_t name) {
  const auto& code = *function.code;
  const auto [first, last] = by_name_.equal_range(code[name]);
  const auto call = first == last ? std::nullopt : arguments_after(code, name);
  const auto arguments = code.split_at_commas(call.value_or(TokenRange()));
  for (auto* callee : std::ranges::subrange(first, last) | std::views::values) {
    if (callee->definition->is_kernel || (!call && function.locals.contains(code[name]))) continue;
    reach(*callee, function.is_entered_by_some || name > function.first_return ||
                       is_in_divergent_control(function, name) || is_behind_varying_operand(function, name) ||
                       (!call && !callee->definition->is_macro));
    for (std::size_t i = 0; i < callee->parameters.size(); ++i) {
      const bool is_known = i < arguments.size() && arguments.size() <= callee->parameters.size();
      if (is_known ? varies(function, arguments[i]) : arguments.size() > i)
        callee->varying.emplace(callee->parameters[i], 0);
      if (i < arguments.size() && callee->may_change_parameter[i])
        function.varying.insert(variable_at(function, arguments[i].begin));
    }
  }
}

bool LaneAnalysis::call_varies(const Function& function, std::size_t name, TokenRange arguments) const {
  const auto& code = *function.code;
  if (is_one_of(code[name], {"__ballot", "__any", "__all"})) return false;
  if (const auto each = code.split_at_commas(arguments); code[name] == "__shfl" && each.size() == 2)
    return varies(function, each.back());
  const auto [first, last] = by_name_.equal_range(code[name]);
  return first == last ||
         std::any_of(first, last, [](const auto& entry) { return entry.second->returns_varying; });
}

bool LaneAnalysis::varies(const Function& function, TokenRange range) const {
  const auto& code = *function.code;
  for (auto i = range.begin; i < range.end; ++i) {
    const auto word = code[i];
    if (!code.token(i).is_name() || is_pure(word)) continue;
    if (const auto arguments = arguments_after(code, i)) {
      if (call_varies(function, i, *arguments)) return true;
      i = std::max(i, arguments->end);
      continue;
    }
    if (is_member_at(code, i)) continue;
    if (word == "threadIdx" && !is_warp_number(function, i)) return true;
    if (word == "threadIdx" || function.shared.contains(word)) continue;
    if (function.varying.contains(variable_at(function, i))) return true;
    const auto [first, last] = by_name_.equal_range(word);
    const auto is_varying_macro = [](const auto& entry) {
      return entry.second->definition->is_macro && entry.second->returns_varying;
    };
    if (std::any_of(first, last, is_varying_macro)) return true;
    // A member, or a variable of a macro's user, is not followed.
    const bool sees_unknown = function.definition->is_member || function.definition->is_macro;
    if (sees_unknown && !function.locals.contains(word) && upper(word) != word) return true;
  }
  return false;
}

bool LaneAnalysis::is_in_divergent_control(const Function& function, std::size_t token, std::size_t since) {
  return std::ranges::any_of(function.divergent, [&](std::size_t index) {
    return function.controls[index].start >= since && function.controls[index].governs(token);
  });
}

bool LaneAnalysis::is_behind_varying_operand(const Function& function, std::size_t token) const {
  const auto& code = *function.code;
  const auto start = statement_around(code, token, function.definition->body).begin;
  for (auto i = token; i > start; i = std::min(code.partner(i), i)) {
    if (is_one_of(code[--i], {"?", "&&", "||"})) return varies(function, {start, i});
  }
  return false;
}

LaneAnalysis::Variable LaneAnalysis::variable_at(const Function& function, std::size_t name) {
  const auto& code = *function.code;
  for (const auto& control : std::views::reverse(function.controls)) {
    if (code[control.start] != "for" || !control.governs(name)) continue;
    for (auto i = control.condition.begin + 1; i < control.condition.end && code[i] != ";"; ++i) {
      if (code[i] == code[name] && code[i + 1] == "=" && code.token(i - 1).is_name())
        return {code[name], control.start};
    }
  }
  return {code[name], 0};
}

std::optional<std::vector<CodeControl>> LaneAnalysis::branches_to(const CompiledCode& code,
                                                                  std::size_t token) const {
  const auto found = functions_.find(code.definition_at(token));
  if (found == functions_.end()) return std::nullopt;
  const auto& function = found->second;
  if (!function.is_reached || function.is_entered_by_some || token > function.first_return ||
      is_behind_varying_operand(function, token))
    return std::nullopt;
  std::vector<CodeControl> branches;
  for (const auto index : function.divergent) {
    const auto& control = function.controls[index];
    if (!control.governs(token)) continue;
    const bool is_in_a_switch = std::ranges::any_of(function.controls, [&](const CodeControl& outer) {
      return outer.kind == CodeControl::Kind::choice && outer.governs(control.start);
    });
    if (function.definition->is_macro || is_in_a_switch || !can_be_repeated(code, control))
      return std::nullopt;
    branches.push_back(control);
  }
  return branches;
}

}  // namespace warpmend
