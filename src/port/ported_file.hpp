#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "edit/range_edits.hpp"
#include "port/code/compiled_code.hpp"
#include "port/port_book.hpp"
#include "port/survey.hpp"

namespace warpmend {

/// A file while it is being ported.
struct PortedFile {
  /// A place that a port has dealt with.
  struct Change {
    const Port* port = nullptr;
    /// The old name that is at the root of it, as a compiler would give it.
    std::string name;
    std::size_t offset = 0;
    std::size_t first_line = 0;
    std::size_t last_line = 0;
    /// What the user must check there; empty if the meaning is kept.
    std::string check;
    bool needs_helper = true;
  };

  PortedFile(const Path& its_path, const SurveyedFile& its_survey)
      : path(its_path),
        surveyed(its_survey),
        code(its_survey.text, its_survey.shown_lines),
        device_code(its_survey.text, its_survey.shown_on_device),
        edits(its_survey.text) {}

  /// Whether the compiles that read the file are new enough for the port.
  bool needs(const Port& port) const;
  /// `anchor` is the token of the old name among `tokens`.
  void note(const Port& port, const CompiledCode& in, TokenRange tokens, std::size_t anchor,
            std::string check = "");
  /// The white space at the start of the line that holds `offset`.
  std::string indent_at(std::size_t offset) const;

  const Path& path;
  const SurveyedFile& surveyed;
  CompiledCode code;
  /// Without what only the host's side reads.
  CompiledCode device_code;
  RangeEdits edits;
  std::vector<Change> changes;
};

}  // namespace warpmend
