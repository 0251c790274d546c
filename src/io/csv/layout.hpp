#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "hingewood/reading.hpp"
#include "io/csv/non_rows.hpp"
#include "io/csv/scanner.hpp"
#include "io/text_input.hpp"

namespace hingewood::io {

/// What the start of a table says about the rest.
struct CsvLayout {
  Dialect dialect;
  std::vector<std::string> names;  ///< Distinct, and as the file's bytes have them.
  Heading heading = {};
  bool has_header = true;
  std::size_t first_line = 1;  ///< Of the rows.
  std::size_t skipped_lines = 0;
};

/// Consumes all that stands above the first row. `options` must outlive the result.
CsvLayout read_layout(TextInput& input, const ReadOptions& options, const Context& context);

/// "comma", "tab" and so on.
std::string separator_name(char separator);

}  // namespace hingewood::io
