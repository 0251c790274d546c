#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "hingewood/context.hpp"
#include "io/csv/layout.hpp"

namespace hingewood::io {

/// A run of whole records that one thread reads.
struct CsvPiece {
  std::string_view text;
  std::size_t first_line = 0;
  std::size_t line_count = 0;
  std::string_view following = {};  ///< The text that is held after it.
};

/// Cuts off whole records, in pieces, until they hold `bytes`. Unless `is_whole`, the last record
/// may go on past the text, and is left.
std::vector<CsvPiece> cut_pieces(std::string_view text, std::size_t first_line,
                                 const Dialect& dialect, std::size_t bytes, bool is_whole,
                                 const Context& context);

/// The cells of a batch of rows, by column.
class CsvCells {
 public:
  /// `as_text` says for each column whether to keep its text. So it is too where a cell is anything
  /// but a plain number or a usual missing value. It uses the caller's threads.
  CsvCells(std::vector<CsvPiece> pieces, const CsvLayout& layout, std::vector<bool> as_text,
           const std::string& file, const Context& context);

  [[nodiscard]] bool is_text(std::size_t column) const { return as_text_[column]; }

  /// Whether a column of numbers looks like "1.787" beside "476", so that only its text can tell
  /// whether the points part thousands.
  [[nodiscard]] bool may_hold_thousands(std::size_t column) const;

  std::vector<std::vector<double>> numbers;
  std::vector<std::vector<std::string_view>> texts;  ///< They last as long as this and the text.
  std::vector<std::size_t> lines;
  std::size_t skipped = 0;        ///< Comments, titles and repeated headers.
  std::size_t first_skipped = 0;  ///< Its line.

 private:
  class PieceReader;

  bool read_pieces();

  std::vector<CsvPiece> pieces_;
  const CsvLayout* layout_;
  std::vector<bool> as_text_;
  std::vector<std::uint32_t> places_;  ///< A bit for each count of decimals in the column.
  const std::string* file_;
  const Context* context_;
  std::vector<CsvScanner> scanners_;  ///< They hold the cells that had doubled quotes.
};

}  // namespace hingewood::io
