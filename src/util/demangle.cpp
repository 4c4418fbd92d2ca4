#include "util/demangle.hpp"

#include "util/byte_reader.hpp"
#include "util/pattern.hpp"
#include "util/text.hpp"

// Keeps libiberty from declaring a basename of its own.
#define HAVE_DECL_BASENAME 1
#include <demangle.h>

namespace warpmend {

namespace {

/// With relocatable code, nvcc makes a file's own names unique as __nv_static_LENGTH_ID_NAME.
std::string without_file_prefix(const std::string& symbol) {
  static const Pattern prefix("^__nv_static_([0-9]{1,4})_");
  const auto match = symbol.starts_with("__nv") ? prefix.find(symbol) : std::nullopt;
  const auto size = match ? (*match)[0].size() + *parse_int((*match)[1]) + 1 : 0;
  return size < symbol.size() ? symbol.substr(size) : symbol;
}

/// The standard library's demangler refuses CUTLASS's long names, and cannot be stopped on a short one that
/// expands exponentially. This one allocates nothing, so it can be left from its callback.
std::string demangle(const std::string& full_symbol, int options) {
  auto symbol = without_file_prefix(full_symbol);
  constexpr std::size_t longest_symbol = 8192;
  constexpr std::size_t longest_result = 131072;
  if (symbol.size() > longest_symbol) return symbol;
  const auto collect = [](const char* piece, std::size_t size, void* result) {
    if (static_cast<std::string*>(result)->append(piece, size).size() > longest_result) {
      throw Malformed("too long");
    }
  };
  std::string name;
  const auto done = parse_guarded([&] {
    return cplus_demangle_v3_callback(symbol.c_str(), options | DMGL_NO_RECURSE_LIMIT, collect, &name) != 0;
  });
  return done.value_or(false) ? name : symbol;
}

}  // namespace

std::string demangled(const std::string& symbol) { return demangle(symbol, DMGL_PARAMS | DMGL_ANSI); }

std::string demangled_name(const std::string& symbol) { return demangle(symbol, DMGL_ANSI); }

}  // namespace warpmend
