#pragma once

#include <string>

#include "commands/matrix/matrix.hpp"
#include "render/screen.hpp"

namespace warpmend {

std::string matrix_screen(const Matrix& matrix, Style style);
std::string matrix_json(const Matrix& matrix);
std::string matrix_junit(const Matrix& matrix);
std::string matrix_html(const Matrix& matrix);
/// The setups that passed, for a project's install guide.
std::string matrix_markdown(const Matrix& matrix);

/// A row for each setup and a column for each toolchain. Null where there is no such cell.
struct MatrixGrid {
  Strings toolchains;
  Strings setups;
  std::vector<std::vector<const MatrixCell*>> rows;

  explicit MatrixGrid(const Matrix& matrix);
};

/// "pass", "test failed", "timed out".
std::string status_in_words(const MatrixCell& cell);
/// "no longer needed"
std::string need_in_words(WorkaroundNeed need);
/// "3 passed, 1 failed, 2 skipped"
std::string totals_in_words(const Matrix& matrix);
/// The start and end of each of a cell's logs, in about this many bytes.
std::string logs_of(const MatrixCell& cell, std::size_t most);

}  // namespace warpmend
