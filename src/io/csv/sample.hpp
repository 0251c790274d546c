#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "io/csv/scanner.hpp"

namespace hingewood::io {

/// One of a file's first records, which decide its layout.
struct SampleRow {
  std::vector<std::string> cells;
  std::size_t line = 0;
  std::size_t next_line = 0;
  std::size_t begin = 0;  ///< In the text.
  std::size_t end = 0;
  bool is_comment = false;  ///< Its cells are then those after the "# ".
  std::string fault;
  std::size_t width = 0;        ///< As in `CsvScanner`.
  bool is_quoted = false;       ///< Its first cell.
  std::size_t lines_above = 0;  ///< Records and comments; not empty lines.

  /// The cells that are not empty, and the cells up to the last of those.
  [[nodiscard]] std::size_t filled() const;
  [[nodiscard]] std::size_t used_width() const;
};

/// The first records that are not empty.
std::vector<SampleRow> sample_rows(std::string_view text, std::size_t first_line,
                                   const Dialect& dialect);

/// The commonest number of cells; of several, the one that comes first.
std::size_t usual_width(std::span<const SampleRow> rows);

/// Whether a cell is a date, a time, or a number with at most one word. More words may be a name,
/// or cells that are not yet parted.
bool is_value(std::string_view cell);

}  // namespace hingewood::io
