#pragma once

#include <cstddef>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hingewood {

/// The comma, semicolon, tab or bar that the first line holds most of, outside quotes.
char detect_separator(std::string_view text);

/// Splits text into records as RFC 4180 does, with any line ending. Spaces around a cell are
/// dropped. Copy a scanner to come back to its position.
class CsvScanner {
 public:
  /// `text` and `file` must outlive the scanner.
  CsvScanner(std::string_view text, char separator, std::string_view file)
      : rest_(text), file_(file), separator_(separator) {}

  /// Moves to the next record; false at the end. Throws if a quote is not closed properly.
  bool next();

  /// Valid until the next record.
  [[nodiscard]] std::span<const std::string_view> cells() const { return cells_; }

  /// The line on which the record starts, from 1.
  [[nodiscard]] std::size_t line() const { return line_; }

  /// Whether the record is a line with nothing but spaces.
  [[nodiscard]] bool blank() const { return blank_; }

 private:
  void skip_padding();
  std::string_view plain_cell();
  std::string_view quoted_cell();

  std::string_view rest_;
  std::string_view file_;
  char separator_;
  std::size_t line_ = 0;
  std::size_t next_line_ = 1;
  bool blank_ = false;
  std::vector<std::string_view> cells_;
  std::deque<std::string> unescaped_;  ///< A deque, since `cells_` points into it as it grows.
};

}  // namespace hingewood
