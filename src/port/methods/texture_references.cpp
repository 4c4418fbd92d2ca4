#include "port/code/functions.hpp"
#include "port/methods/methods.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

constexpr std::string_view storage_macro = "TEXTURE_REFERENCE";

/// Past the type that begins at `token`, if it is that of a reference; else `token`.
std::size_t after_reference_type(const CompiledCode& code, std::size_t token,
                                 const std::set<std::string_view>& aliases) {
  if (has(Strings{".", "->", "::"}, code[token - 1])) return token;
  if (aliases.contains(code[token])) return token + 1;
  if (code[token] != "texture" && code[token] != "surface") return token;
  const auto end = after_template_arguments(code, token + 1);
  return end == token + 1 ? token : end;
}

std::set<std::string_view> aliases_of_references(const PortedFiles& files) {
  std::set<std::string_view> aliases;
  for (const auto& file : files) {
    const auto& code = file.code;
    for (std::size_t i = 0; i < code.size(); ++i) {
      const bool is_alias = code[i - 1] == "typedef" || code[i - 3] == "using";
      const auto end = is_alias ? after_reference_type(code, i, aliases) : i;
      if (end > i) aliases.insert(code[code[i - 1] == "typedef" ? end : i - 2]);
    }
  }
  return aliases;
}

/// As opposed to a parameter, a member or another name for the type.
bool defines_a_reference(const CompiledCode& code, std::size_t type, std::size_t end) {
  const auto* owner = code.definition_at(type);
  auto next = end + 1;
  while (code[next] == "#" || (code[next - 1] == "#" && code.token(next).is_name())) ++next;
  return (owner == nullptr || owner->is_macro) && code.token(end).is_name() &&
         !has(Strings{"typedef", "(", ",", "const", "="}, code[type - 1]) &&
         has(Strings{";", ",", "(", ""}, code[next]);
}

}  // namespace

void port_texture_references(const Port& port, PortedFiles& files) {
  const auto aliases = aliases_of_references(files);
  for (auto& file : files) {
    const auto& code = file.code;
    for (std::size_t i = 0; i < code.size() && file.needs(port); ++i) {
      const auto end = code.token(i).is_name() ? after_reference_type(code, i, aliases) : i;
      if (end == i || code[i - 1] == storage_macro) continue;
      const bool is_defined = defines_a_reference(code, i, end);
      const bool has_storage = has(Strings{"static", "extern", "__device__"}, code[i - 1]);
      if (is_defined) {
        file.edits.add(has_storage
                           ? RangeEdit{code.begin_of(i - 1), code.end_of(i - 1), std::string(storage_macro)}
                           : RangeEdit{code.begin_of(i), code.begin_of(i), std::string(storage_macro) + " "});
      }
      // The old runtime gave each source its own too, unless device code was linked.
      const bool may_be_shared = code[i - 1] == "extern" && file.surveyed.macros.contains("__CUDACC_RDC__");
      file.note(port, code, {i, end}, i, may_be_shared ? port.check : "");
    }
  }
}

}  // namespace warpmend
