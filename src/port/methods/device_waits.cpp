// A kernel can no longer wait for the kernels that it has launched. What it did after the wait can run in a
// tail launch, which starts once they have all ended. That is a kernel of its own, so the code must not need
// the thread that it came from.
#include <algorithm>
#include <array>

#include "port/code/controls.hpp"
#include "port/methods/methods.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace warpmend {
namespace {

/// The wait alone, or inside a macro that checks its status.
bool only_waits(const CompiledCode& code, TokenRange statement) {
  static const Pattern form(R"((?:\w+\()?(?:cudaSuccess==)?cudaDeviceSynchronize\(\)(?:==cudaSuccess)?\)?;)");
  return form.matches_whole(join(split(code.text_of(statement)), ""));
}

/// What follows the wait up to the end of its block; nothing if more of the kernel runs after that.
std::optional<TokenRange> rest_after(const CompiledCode& code, const CodeDefinition& kernel,
                                     TokenRange wait) {
  for (const auto& control : controls_in(code, kernel.body)) {
    if (control.governs(wait.begin) && !control.is_branch()) return std::nullopt;
  }
  TokenRange rest{wait.end, wait.end};
  while (rest.end < kernel.body.end && code[rest.end] != "}") rest.end = code.after(rest.end);
  for (auto i = rest.end; i < kernel.body.end; ++i) {
    if (code[i] != "}") return std::nullopt;
  }
  return rest;
}

bool needs_its_thread(const CompiledCode& code, const CodeDefinition& kernel, TokenRange rest) {
  std::vector<std::string_view> names{"threadIdx",     "blockIdx",   "blockDim", "gridDim",
                                      "__syncthreads", "__syncwarp", "goto",     "cudaDeviceSynchronize"};
  for (auto i = kernel.body.begin; i < kernel.body.end; ++i) {
    if (code[i] != "__shared__") continue;
    for (; i < kernel.body.end && code[i] != ";"; i = code.after(i)) {
      if (code.token(i).is_name() && !code.token(i + 1).is_name()) names.push_back(code[i]);
    }
  }
  return std::ranges::any_of(names, [&](std::string_view name) { return code.mentions(rest, name); });
}

bool only_frees(const CompiledCode& code, TokenRange rest) {
  for (auto i = rest.begin; i < rest.end; i = statement_around(code, i, rest).end) {
    if (code[i] != "delete" && code[i] != "free" && code[i] != "cudaFree") return false;
  }
  return true;
}

void port_wait(const Port& port, PortedFile& file, const CodeDefinition& kernel, std::size_t call) {
  const auto& code = file.device_code;
  const auto wait = statement_around(code, call, kernel.body);
  const auto rest = only_waits(code, wait) ? rest_after(code, kernel, wait) : std::nullopt;
  if (!rest || needs_its_thread(code, kernel, *rest)) return;
  const auto begin = code.begin_of(wait.begin);
  const auto end = code.end_of(wait.end - 1);
  // A kernel does not count as ended before its children have.
  if (rest->empty()) {
    if (!file.edits.add(file.edits.removal(begin, end))) return;
    file.note(port, code, wait, call);
    file.changes.back().needs_helper = false;
    return;
  }
  const bool is_plain = only_frees(code, *rest);
  std::vector<RangeEdit> edits{
      {begin, end, is_plain ? "after_child_kernels([=] {" : "after_child_kernels([=]() mutable {"}};
  const auto last = code.end_of(rest->end - 1);
  for (auto line = file.edits.next_line(end); line < last; line = file.edits.next_line(line)) {
    const auto start = line + file.indent_at(file.edits.next_line(line) - 1).size();
    if (!contains("\r\n#", file.surveyed.text.substr(start, 1))) edits.push_back({start, start, "  "});
  }
  const auto closing = code.begin_of(rest->end);
  const auto own_line = file.edits.line_start(closing);
  edits.push_back(file.edits.starts_line(closing)
                      ? RangeEdit{own_line, own_line, file.indent_at(begin) + "});\n"}
                      : RangeEdit{last, last, " });"});
  if (file.edits.add(edits)) file.note(port, code, wait, call, is_plain ? "" : port.check);
}

}  // namespace

void port_device_waits(const Port& port, PortedFiles& files) {
  for (auto& file : files) {
    const auto& code = file.device_code;
    for (const auto& function : code.definitions()) {
      for (auto i = function.body.begin; i < function.body.end && function.is_kernel && file.needs(port);
           ++i) {
        if (code[i] == "cudaDeviceSynchronize") port_wait(port, file, function, i);
      }
    }
  }
}

}  // namespace warpmend
