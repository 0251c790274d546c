#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/csv/scanner.hpp"

/// The lines among and below a table's rows that are no rows.
namespace hingewood::io {

using Cells = std::span<const std::string_view>;

/// Without the empty cells at the end.
Cells used_cells(Cells cells);

/// Such as "---+---".
bool is_rule(Cells cells);

/// The lines that name and describe the columns. They come again where files or pages were joined.
struct Heading {
  std::vector<std::vector<std::string>> lines = {};
  bool has_titles = false;  ///< Above them.

  /// True for every line that `is_repeated_by` its cells.
  [[nodiscard]] bool may_start(std::string_view text) const;

  [[nodiscard]] bool is_repeated_by(Cells cells) const;

  /// Whether `cells` is a title, and `rest` has only more of those before the heading.
  [[nodiscard]] bool follows_title(Cells cells, std::string_view rest, const Dialect& dialect,
                                   std::size_t width) const;
};

/// The text without the notes that an empty line parts from the rows, and without a row of totals.
/// The first cell of each such line is added to `skipped`. `trained` may be null.
std::string_view without_footer(std::string_view text, const Dialect& dialect, std::size_t width,
                                const Schema* trained, std::vector<std::string>& skipped);

}  // namespace hingewood::io
