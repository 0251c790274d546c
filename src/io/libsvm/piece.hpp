#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "hingewood/context.hpp"

namespace hingewood::io {

/// What becomes of each index of a LIBSVM file.
struct IndexRules {
  enum class Outside : std::uint8_t {
    kept,     ///< There is no model yet. Index 0 may then become column -1.
    ignored,  ///< The model's own file had no reason to name the columns that were all zero.
    refused,
  };

  std::int64_t first = 1;  ///< The index of column 0.
  std::int64_t last = std::numeric_limits<std::int64_t>::max();
  Outside outside = Outside::kept;
  Limits limits = {};
  /// A model predicts without labels, so one that is not finite is then only missing.
  bool has_model = false;
};

/// A run of whole lines that one thread reads.
struct LibsvmPiece {
  struct Row {
    std::string_view label;  ///< Empty if it has none.
    std::size_t line;
    std::size_t end;  ///< The cells of the piece up to the end of this row.
  };

  std::string_view text;
  std::size_t first_line = 0;
  std::size_t line_count = 0;
  std::size_t most_cells = 0;
  std::size_t offset = 0;  ///< Where its cells go in those of the batch.

  std::vector<Row> rows = {};
  std::int64_t highest_index = -1;
  bool has_index_zero = false;
  bool has_costs = false;
  std::size_t ignored = 0;

  /// Sets `line_count` and `most_cells`.
  void measure();

  /// Sets the members from `rows` on, and writes the cells that are not zero, with rising columns
  /// in each row. Throws at the first fault.
  void read(const std::string& file, const IndexRules& rules, std::int64_t* columns,
            double* values);
};

/// Whether the text before a colon is one of SVMlight's remarks on a row.
constexpr bool is_libsvm_tag(std::string_view name) {
  return name == "qid" || name == "sid" || name == "cost";
}

}  // namespace hingewood::io
