#pragma once

#include <cstddef>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hingewood/reading.hpp"

namespace hingewood::io {

/// How a table's text is cut into cells.
struct Dialect {
  /// A space stands for a run of spaces and tabs.
  char separator = ',';
  /// With spaces: a single one is part of a cell, as in "New York".
  bool wide_gaps = false;
  bool has_comments = true;
  std::span<const LineRange> skipped = {};
  std::size_t most_cells = Limits().columns;
  /// The separator of a spreadsheet that did not know this table's and saved it again, or zero. It
  /// pads each line to one width, and may quote it.
  char outer = '\0';
};

/// Splits text into records as RFC 4180 does, with any line ending. Spaces around a cell are
/// dropped.
class CsvScanner {
 public:
  enum class Kind : std::uint8_t {
    cells,
    blank,    ///< A line with nothing but spaces. It has one empty cell.
    comment,  ///< It starts with "# ", or is a code fence. It has no cells.
    skipped,  ///< By the user's choice. It has no cells.
  };

  CsvScanner(std::string_view text, std::size_t first_line, const Dialect& dialect)
      : rest_(text), dialect_(dialect), next_line_(first_line) {}

  /// Moves to the next record; false at the end.
  bool next();

  /// Moves past a record of one line that the caller has read up to its end.
  void pass(const char* line_end);

  /// They last as long as the scanner and its text; the list, until the next record.
  [[nodiscard]] std::span<const std::string_view> cells() const { return cells_; }
  [[nodiscard]] Kind kind() const { return kind_; }

  /// The record's count of cells. Of one that is far past `most_cells`, only the first are kept.
  [[nodiscard]] std::size_t width() const { return cells_.size() + unkept_; }

  /// What is wrong with the record's quotes, starting with "column", or nothing.
  [[nodiscard]] const std::string& fault() const { return fault_; }

  /// The lines on which this record and the next start, from 1.
  [[nodiscard]] std::size_t line() const { return line_; }
  [[nodiscard]] std::size_t next_line() const { return next_line_; }

  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  void read_cells();
  std::string_view take_inner_line();
  void skip_padding();
  bool skip_separator();
  bool pass_if_too_wide();
  std::string_view any_cell() { return rest_.starts_with('"') ? quoted_cell() : plain_cell(); }
  std::string_view plain_cell();
  std::string_view quoted_cell();

  std::string_view rest_;
  Dialect dialect_;
  std::size_t line_ = 0;
  std::size_t next_line_;
  Kind kind_ = Kind::cells;
  std::string fault_;
  std::vector<std::string_view> cells_;
  std::size_t unkept_ = 0;
  std::deque<std::string> unescaped_;  ///< A deque, since cells point into it as it grows.
};

/// The message for a record with more cells than the limit on columns.
std::string too_wide(const std::string& file, std::size_t line, std::size_t width,
                     const Limits& limits);

}  // namespace hingewood::io
