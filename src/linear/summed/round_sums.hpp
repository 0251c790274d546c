#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "hingewood/context.hpp"
#include "hingewood/matrix.hpp"
#include "linear/summed/round.hpp"

namespace hingewood::linear {

/// Rows that are made when they are asked for, a few at a time and from any thread.
class RowSource {
 public:
  RowSource() = default;
  RowSource(const RowSource&) = delete;
  RowSource& operator=(const RowSource&) = delete;
  virtual ~RowSource() = default;

  [[nodiscard]] virtual std::size_t rows() const = 0;
  [[nodiscard]] virtual std::size_t columns() const = 0;
  [[nodiscard]] virtual std::size_t typical_cells() const = 0;

  /// The `rows` rise. `precise` asks for doubles where a source has the choice.
  [[nodiscard]] virtual PickedRows take(RowList rows, bool precise) const = 0;
};

class MatrixRows final : public RowSource {
 public:
  explicit MatrixRows(Matrix matrix) : matrix_(std::move(matrix)) {}

  [[nodiscard]] std::size_t rows() const override { return matrix_.rows(); }
  [[nodiscard]] std::size_t columns() const override { return matrix_.columns(); }
  [[nodiscard]] std::size_t typical_cells() const override {
    return matrix_.stored_count() / std::max<std::size_t>(rows(), 1);
  }
  [[nodiscard]] PickedRows take(RowList rows, bool /*precise*/) const override {
    return {matrix_.take(rows)};
  }

 private:
  Matrix matrix_;
};

/// One part of the training rows. It may be empty, or lack any class.
struct RowPart {
  const RowSource* source = nullptr;
  std::span<const std::int32_t> classes = {};  ///< A classifier's, numbered alike in every part.
  std::span<const double> values = {};         ///< A regressor's.
  std::span<const double> weights = {};        ///< Empty means 1 for each row.
  std::size_t first_row = 0;                   ///< The number of rows in earlier parts.
};

/// The part's answers to the round's queries, one after another. It keeps no state between rounds.
std::vector<double> sum_round(const Round& round, const RowPart& part, const Context& context);

}  // namespace hingewood::linear
