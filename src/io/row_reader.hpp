#pragma once

#include <cstddef>
#include <limits>
#include <optional>

#include "hingewood/table.hpp"

namespace hingewood::io {

/// A file in one format, read from start to end.
class RowReader {
 public:
  static constexpr std::size_t everything = std::numeric_limits<std::size_t>::max() / 4;

  RowReader() = default;
  RowReader(const RowReader&) = delete;
  RowReader& operator=(const RowReader&) = delete;
  virtual ~RowReader() = default;

  /// The rows in about the next `bytes` of the file, at least one, or nothing at the end. Throws if
  /// the file has no rows at all. It uses the caller's threads.
  virtual std::optional<Table> next(std::size_t bytes) = 0;
};

}  // namespace hingewood::io
