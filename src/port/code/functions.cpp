#include "port/code/functions.hpp"

#include <array>
#include <optional>

#include "util/lists.hpp"

namespace warpmend {
namespace {

/// The bracket that opens the parameters, if `head` is a function's.
std::optional<std::size_t> parameter_list_in(const CompiledCode& code, TokenRange head) {
  constexpr std::array<std::string_view, 8> attributes{
      "__launch_bounds__", "__attribute__", "__align__", "alignas",
      "decltype",          "noexcept",      "throw",     "__declspec"};
  std::optional<std::size_t> found;
  for (auto i = head.begin; i < head.end && !(found && code[i] == ":");) {
    if (code[i] == "=" && code[i - 1] != "operator") return std::nullopt;
    // A macro without a semicolon may stand before the declaration.
    if (has(std::array<std::string_view, 4>{"namespace", "class", "struct", "union"}, code[i])) found.reset();
    if (code[i] == "(" && i > head.begin && !has(attributes, code[i - 1])) found = i;
    i = std::max(code.after(i), code[i - 1] == "operator" ? i : after_template_arguments(code, i));
  }
  return found;
}

CodeDefinition function_at(const CompiledCode& code, TokenRange head, std::size_t parameters, bool in_class) {
  auto name = parameters - 1;
  for (auto i = parameters; i-- > head.begin;) {
    const bool is_specialised = code[i + 1] == "<" && after_template_arguments(code, i + 1) == parameters;
    if (code[i] == "operator" || is_specialised) name = i;
  }
  const bool is_kernel = code.mentions(head, "__global__");
  return {.whole = {head.begin, code.after(head.end)},
          .name = name,
          .parameters = {parameters + 1, code.partner(parameters)},
          .body = {head.end + 1, code.partner(head.end)},
          .is_member = !is_kernel && (in_class || code[name - 1] == "::"),
          .is_kernel = is_kernel,
          .is_on_device = is_kernel || code.mentions(head, "__device__")};
}

}  // namespace

std::size_t after_template_arguments(const CompiledCode& code, std::size_t index) {
  constexpr std::size_t most_tokens = 400;
  constexpr std::array<std::string_view, 8> never_inside{";", "{", "}", ")", "]", "&&", "||", ""};
  if (code[index] != "<") return index;
  int depth = 0;
  for (auto i = index; i < index + most_tokens && !has(never_inside, code[i]); i = code.after(i)) {
    if (code[i] == "<") ++depth;
    if (code[i] == ">" && --depth == 0) return i + 1;
  }
  return index;
}

std::vector<CodeDefinition> functions_in(const CompiledCode& code, std::size_t size) {
  std::vector<CodeDefinition> functions;
  // For each open scope, whether it is a class.
  std::vector<bool> scopes{false};
  std::size_t head = 0;
  for (std::size_t i = 0; i < size;) {
    const auto text = code[i];
    const auto parameters = text == "{" ? parameter_list_in(code, {head, i}) : std::nullopt;
    if (parameters) {
      functions.push_back(function_at(code, {head, i}, *parameters, scopes.back()));
    } else if (text == "{") {
      scopes.push_back(!code.mentions({head, i}, "namespace") && !code.mentions({head, i}, "extern"));
    } else if (text == "}" && scopes.size() > 1) {
      scopes.pop_back();
    }
    const bool is_label =
        text == ":" && has(std::array<std::string_view, 3>{"public", "private", "protected"}, code[i - 1]);
    i = text == "{" && !parameters ? i + 1 : code.after(i);
    if (text == "{" || text == "}" || text == ";" || is_label) head = i;
  }
  return functions;
}

std::vector<TokenRange> parameters_of(const CompiledCode& code, const CodeDefinition& function) {
  const auto all = function.parameters;
  if (all.empty() || code.text_of(all) == "void") return {};
  std::vector<TokenRange> parameters{all};
  for (auto i = all.begin; i < all.end; i = std::max(code.after(i), after_template_arguments(code, i))) {
    if (code[i] != ",") continue;
    parameters.back().end = i;
    parameters.push_back({i + 1, all.end});
  }
  return parameters;
}

}  // namespace warpmend
