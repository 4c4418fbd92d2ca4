#include "binary/ptx/module.hpp"

#include "binary/ptx/lexer.hpp"
#include "util/byte_reader.hpp"
#include "util/text.hpp"

namespace warpmend {
namespace {

std::string_view without_byte_order_mark(std::string_view text) {
  return text.starts_with("\xef\xbb\xbf") ? text.substr(3) : text;
}

/// The text up to the mark that closes the one just read.
std::string_view enclosed(PtxLexer& lexer, char open, char close) {
  const auto start = lexer.rest();
  for (std::size_t depth = 1; depth != 0;) {
    const auto token = lexer.next();
    if (token.empty()) throw Malformed("truncated or damaged: the PTX ends inside a function");
    if (token.front() == open) ++depth;
    if (token.front() == close) --depth;
  }
  return start.substr(0, start.size() - lexer.rest().size() - 1);
}

/// After .entry or .func. Nothing for a mere declaration.
std::optional<PtxFunction> read_function(PtxLexer& lexer, bool is_kernel) {
  PtxFunction function{.is_kernel = is_kernel};
  for (auto token = lexer.next(); token != ";"; token = lexer.next()) {
    if (token.empty()) throw Malformed("truncated or damaged: the PTX ends inside a function");
    if (token == "{") {
      function.body = enclosed(lexer, '{', '}');
      return function;
    }
    if (token == "(") {
      function.parameters = enclosed(lexer, '(', ')');
    } else if (token == ".pragma") {
      while (!token.empty() && token != ";") token = lexer.next();
    } else if (function.name.empty() && !token.starts_with('.')) {
      function.name = token;
    }
  }
  return std::nullopt;
}

}  // namespace

bool starts_like_ptx(std::string_view start) {
  PtxLexer lexer(without_byte_order_mark(start));
  return lexer.next() == ".version" && Version::parse(lexer.next()).value_or(Version{}).size() == 2;
}

PtxModule read_ptx_module(std::string_view text) {
  PtxModule module;
  PtxLexer lexer(without_byte_order_mark(text));
  for (auto token = lexer.next(); !token.empty(); token = lexer.next()) {
    if (token == ".version") {
      module.version = Version::parse(lexer.next()).value_or(Version{});
    } else if (token == ".target" && !module.target) {
      module.target = Arch::parse(lexer.next());
    } else if (token == ".file") {
      const auto number = parse_int(lexer.next());
      const auto quoted = lexer.next();
      if (number && quoted.size() >= 2) module.files[*number] = quoted.substr(1, quoted.size() - 2);
    } else if (token == ".entry" || token == ".func") {
      if (const auto function = read_function(lexer, token == ".entry"))
        module.functions.push_back(*function);
    }
  }
  return module;
}

}  // namespace warpmend
