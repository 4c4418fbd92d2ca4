#include "trial/build_products.hpp"

#include <algorithm>

#include "binary/formats/elf.hpp"
#include "binary/formats/static_archive.hpp"
#include "compiler/compiler_line.hpp"
#include "os/mapped_file.hpp"
#include "util/lists.hpp"
#include "util/pattern.hpp"

namespace warpmend {
namespace {

constexpr std::uint8_t file_symbol = 4;

/// "k" for k.cu.o, and for the tmpxft_00_00-6_k.cudafe1.cpp that nvcc makes of k.cu.
std::string first_stem(const Path& file) {
  static const Pattern stem(R"(^(?:tmpxft_\w+-\d+_)?([^.]*))");
  const auto name = file.filename().string();
  return std::string((*stem.find(name))[1]);
}

/// An archive's members, or the sources that the symbol table names.
Strings parts_of(std::string_view bytes) {
  Strings names;
  if (!bytes.starts_with("\177ELF")) {
    for (const auto& member : archive_members(bytes)) names.emplace_back(member.name);
    return names;
  }
  for (const auto& symbol : symbols_in(Elf(bytes).sections())) {
    if (symbol.type == file_symbol && is_source_file_name(symbol.name) && symbol.name != "crtstuff.c")
      names.emplace_back(symbol.name);
  }
  return names;
}

bool may_be_compiled(const Path& file) {
  static const Pattern usual(R"(\.(?:o|obj|a|lib|so|cubin|out|exe|x|bin)$|\.so\.)");
  return usual.found_in(file.filename().native()) ||
         (!is_source_file_name(file.native()) && is_program(file));
}

}  // namespace

ProductFinder::ProductFinder(const Paths& files) {
  for (const auto& file : files) {
    if (!is_source_file_name(file.native()) || file.native().ends_with(".ptx")) continue;
    const auto name = file.filename().string();
    source_names_.insert(name);
    source_stems_.insert(name.substr(0, name.find('.')));
  }
}

bool ProductFinder::has_stem_of(const Path& file) const { return source_stems_.contains(first_stem(file)); }

bool ProductFinder::names_our_sources(const Path& binary) const {
  const auto file = MappedFile::open(binary);
  const auto parts =
      file ? parse_guarded([&] { return parts_of(file->bytes()); }).value_or(Strings()) : Strings();
  const auto ours = std::ranges::count_if(parts, [&](const std::string& part) {
    const bool is_derived = contains(part, "cudafe") || !is_source_file_name(part);
    return is_derived ? has_stem_of(part) : source_names_.contains(Path(part).filename());
  });
  // A large foreign library may well have a util.c too.
  return ours > 0 && 4 * ours >= std::ssize(parts);
}

FileOrigin ProductFinder::origin_of(const Path& file) const {
  static const Pattern dependency_list(R"(^\S+\.o\b[^:\n]*:)");
  static const Strings derived{".ptx", ".fatbin", ".lo", ".optixir"};
  const auto extension = file.extension();
  if (extension == ".gch" || (has(derived, extension) && has_stem_of(file)) ||
      (extension == ".d" && dependency_list.found_in(read_start(file, 4096))))
    return FileOrigin::compiled_here;
  if (!may_be_compiled(file) || is_link(file)) return FileOrigin::other;
  const auto start = read_start(file, 8);
  const bool is_binary =
      start.starts_with("\177ELF") || start == archive_signature || start == thin_archive_signature;
  // An object may also be empty, or a compiler's own intermediate code.
  if ((extension == ".o" || (is_binary && extension != ".a" && extension != ".so")) && has_stem_of(file))
    return FileOrigin::compiled_here;
  if (!is_binary) return FileOrigin::other;
  return names_our_sources(file) ? FileOrigin::compiled_here : FileOrigin::unknown_binary;
}

}  // namespace warpmend
