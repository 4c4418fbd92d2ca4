// Old compilers let a function that forgot its `return` give back any value. From GCC 8 on, optimised C++
// runs on into whatever code lies behind it, so a program that builds again would crash for a reason nobody
// could see.
#include <algorithm>

#include "port/code/functions.hpp"
#include "port/methods/methods.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

bool forgets_to_return(const CompiledCode& code, const CodeDefinition& function,
                       const std::set<std::string_view>& ways_out) {
  auto type = function.name - 1;
  // Back past the names of its classes, which may have template arguments.
  for (; code[type] == "::" && type > function.whole.begin + 1; type -= 2) {
    if (code[type - 1] != ">") continue;
    const auto end = type--;
    while (type > function.whole.begin && after_template_arguments(code, type) != end) --type;
  }
  const auto leaves = [&](std::string_view word) { return code.mentions(function.body, word); };
  return !function.is_macro && !function.is_on_device && function.whole.holds(type) &&
         code[function.name] != "main" &&
         has(Strings{"int", "unsigned", "long", "bool", "float", "double", "size_t"}, code[type]) &&
         std::ranges::none_of(ways_out, leaves);
}

}  // namespace

void port_missing_returns(const Port& port, PortedFiles& files) {
  std::set<std::string_view> ways_out{"return", "throw"};
  for (const auto& file : files) {
    for (const auto& macro : file.code.definitions()) {
      if (macro.is_macro && file.code.mentions(macro.body, "return")) ways_out.insert(file.code[macro.name]);
    }
  }
  for (auto& file : files) {
    const auto& code = file.code;
    for (const auto& function : code.definitions()) {
      // A branch of #if that is not compiled may have one.
      if (!file.needs(port) || !forgets_to_return(code, function, ways_out) ||
          contains(code.text_of(function.whole), "return"))
        continue;
      const auto closing = code.begin_of(function.body.end);
      const auto line = file.edits.line_start(closing);
      const auto indent = function.body.empty() ? "  " : file.indent_at(code.begin_of(function.body.begin));
      if (!file.edits.add(file.edits.starts_line(closing) ? RangeEdit{line, line, indent + "return 0;\n"}
                                                          : RangeEdit{closing, closing, "return 0; "}))
        continue;
      file.note(port, code, {function.body.end, function.body.end + 1}, function.body.end);
    }
  }
}

}  // namespace warpmend
