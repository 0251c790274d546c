#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace hingewood::explaining {

/// The outcome of each row, from 0 up, or a negative number for a row that is left out.
class TargetOutcomes {
 public:
  /// Throws if every row is left out.
  explicit TargetOutcomes(std::vector<std::int32_t> codes);

  [[nodiscard]] std::span<const std::int32_t> codes() const { return codes_; }
  [[nodiscard]] std::size_t count() const { return totals_.size(); }
  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] double entropy() const { return entropy_; }

  /// The entropy that is left within the groups of rows that share a code of `groups`.
  [[nodiscard]] double given_groups(std::span<const std::int32_t> groups) const;

  struct Cell {
    double value;
    std::int32_t outcome;
  };

  struct Cut {
    double entropy;
    std::optional<double> threshold;
  };

  /// The cut of a numeric column that leaves the least entropy. `cells` has the rows that are not
  /// left out, but may lack those that hold zero, so that a sparse column costs only what it
  /// stores.
  [[nodiscard]] Cut best_cut(std::vector<Cell> cells) const;

 private:
  class Sides;

  std::vector<std::int32_t> codes_;
  std::vector<std::size_t> totals_;
  std::size_t rows_ = 0;
  std::vector<double> terms_;  ///< n log2 n, for each n up to `rows_`.
  double entropy_ = 0;
};

}  // namespace hingewood::explaining
