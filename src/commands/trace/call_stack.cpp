#include "commands/trace/call_stack.hpp"

#include <elf.h>

#include <algorithm>

#include "binary/formats/elf.hpp"
#include "os/process.hpp"
#include "util/demangle.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/pattern.hpp"

namespace warpmend {
namespace {

constexpr std::size_t most_frames = 8;

struct SymbolTable {
  std::optional<MappedFile> file;
  std::vector<ElfSymbol> symbols;
  bool has_lines = false;

  explicit SymbolTable(const Path& path) {
    if (auto opened = MappedFile::open(path)) file = std::move(*opened);
    static_cast<void>(parse_guarded([&] {
      const auto sections = Elf(file ? file->bytes() : "").sections();
      symbols = symbols_in(sections);
      return has_lines = has(mapped(sections, &ElfSection::name), ".debug_line");
    }));
  }

  std::string symbol_at(std::uint64_t address) const {
    const auto found = std::ranges::find_if(symbols, [&](const ElfSymbol& symbol) {
      return symbol.type == STT_FUNC && address - symbol.address < symbol.size;
    });
    return found == symbols.end() ? "" : std::string(found->name);
  }
};

/// With the functions that were inlined there, innermost first.
CallStack frames_from_debug_information(const Path& file, std::uint64_t address,
                                        const Environment& environment) {
  static const Pattern entry(R"((?m)^(.+)\n(/.+):(\d+).*$)");
  const auto text = output_of({"addr2line", "-f", "-i", "-e", file, format("{:#x}", address)}, environment);
  return mapped(entry.find_all(text), [](const Match& match) {
    return StackFrame{std::string(match[1]), std::string(match[2]), parse_int(match[3]).value_or(0)};
  });
}

bool is_cuda_itself(const std::string& symbol, const std::string& kernel) {
  static const Pattern name(
      R"(^(?:cuda[A-Z]|__cuda|libcudart_static|cudart::|__device_stub__|__wrapper__device_stub_))");
  // An unnamed namespace is mangled differently on the host.
  return demangled(symbol) == demangled(kernel) || name.found_in(demangled_name(symbol));
}

}  // namespace

std::string StackFrame::in_words() const {
  static const Pattern template_arguments(R"((\w)<[^<>]*> ?)");
  auto name = function;
  while (template_arguments.found_in(name))
    name = template_arguments.replace(name, [](const Match& match) { return std::string(match[1]); });
  return shortened(name, 100) +
         (file.empty() ? "" : format(" ({}:{})", Path(file).filename().string(), line));
}

CallStack call_stack(const ProcessRecord& process, std::uint32_t site, const std::string& kernel,
                     const Environment& environment) {
  static const Pattern skipped_library(R"(^lib(?:cuda|cudart|c|pthread)[.-])");
  const auto found = process.sites.find(site);
  if (found == process.sites.end()) return {};
  std::map<Path, SymbolTable> tables;
  CallStack stack;
  for (const auto return_address : found->second.return_addresses) {
    const auto* library = process.library_at(return_address);
    const auto file = library ? library->file.filename().string() : "";
    if (!library || skipped_library.found_in(file)) continue;
    const auto address = return_address - 1 - library->base;
    const auto& table = tables.try_emplace(library->file, library->file).first->second;
    const auto symbol = table.symbol_at(address);
    auto frames =
        table.has_lines ? frames_from_debug_information(library->file, address, environment) : CallStack();
    if (frames.empty()) frames.push_back({symbol.empty() ? format("{}+{:#x}", file, address) : symbol});
    for (auto& frame : frames) {
      // Whatever came before, named or not, was CUDA's too.
      if (is_cuda_itself(frame.function, kernel)) {
        stack.clear();
        continue;
      }
      frame.function = demangled_name(frame.function);
      stack.push_back(std::move(frame));
    }
    if (symbol == "main" || stack.size() > most_frames) break;
  }
  stack.resize(std::min(stack.size(), most_frames));
  return stack;
}

CallStack python_frames(std::string_view traceback) {
  static const Pattern entry(R"re(File "(.*)", line (\d+) in (.*))re");
  const auto all = mapped(entry.find_all(traceback), [](const Match& match) {
    return StackFrame{std::string(match[3]), std::string(match[1]), parse_int(match[2]).value_or(0)};
  });
  auto own = all;
  std::erase_if(own, [](const StackFrame& frame) { return contains(frame.file, "-packages/"); });
  auto stack = own.empty() ? all : own;
  stack.resize(std::min(stack.size(), most_frames));
  return stack;
}

}  // namespace warpmend
