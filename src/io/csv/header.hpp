#pragma once

#include <cstddef>
#include <span>

#include "hingewood/reading.hpp"
#include "io/csv/sample.hpp"

namespace hingewood::io {

/// Where a table starts among the sample's rows. Those before it are titles or comments.
struct TableStart {
  std::size_t row = 0;
  bool is_header = true;
  bool is_doubtful = false;  ///< A header that looks much like a row.
  std::size_t body = 0;      ///< The first row of data, after the header and any lines of units.
};

/// Some of `rows` are not comments.
TableStart find_start(std::span<const SampleRow> rows, const ReadOptions& options);

}  // namespace hingewood::io
