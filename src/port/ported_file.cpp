#include "port/ported_file.hpp"

#include <algorithm>

namespace warpmend {

bool PortedFile::needs(const Port& port) const {
  const auto holds = [&](const Port::Floor& floor) {
    const auto macro = surveyed.macros.find(floor.macro);
    return macro != surveyed.macros.end() && macro->second >= floor.least;
  };
  return std::ranges::all_of(port.when, holds) && std::ranges::none_of(port.unless, [&](const auto& name) {
           return surveyed.is_declared.contains(name);
         });
}

void PortedFile::note(const Port& port, const CompiledCode& in, TokenRange tokens, std::size_t anchor,
                      std::string check) {
  changes.push_back({&port, std::string(in[anchor]), in.begin_of(anchor), in.token(tokens.begin).line,
                     in.token(tokens.end - 1).line, std::move(check)});
}

std::string PortedFile::indent_at(std::size_t offset) const {
  const auto start = edits.line_start(offset);
  return surveyed.text.substr(start, std::min(surveyed.text.find_first_not_of(" \t", start), offset) - start);
}

}  // namespace warpmend
