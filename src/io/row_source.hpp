#pragma once

#include <cstddef>
#include <limits>
#include <optional>

#include "hingewood/table.hpp"

namespace hingewood {

/// A file in one format, read from start to end.
class RowSource {
 public:
  static constexpr std::size_t everything = std::numeric_limits<std::size_t>::max() / 4;

  RowSource() = default;
  RowSource(const RowSource&) = delete;
  RowSource& operator=(const RowSource&) = delete;
  virtual ~RowSource() = default;

  /// The rows in about the next `bytes` of the file, at least one, or nothing at the end. Throws if
  /// the file has no rows at all. It uses the caller's threads.
  virtual std::optional<Table> next(std::size_t bytes) = 0;
};

}  // namespace hingewood
