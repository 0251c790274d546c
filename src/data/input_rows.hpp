#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "data/words.hpp"
#include "hingewood/context.hpp"
#include "hingewood/schema.hpp"
#include "hingewood/table.hpp"

namespace hingewood::data {

/// Separate columns, read like a dense matrix.
struct ColumnsView {
  static constexpr bool sparse = false;
  using Value = double;

  const double* const* values = nullptr;
  std::size_t rows = 0;
  std::size_t columns = 0;

  template <class Visit>
  void for_each_stored(std::size_t index, Visit&& visit) const {
    for (std::size_t column = 0; column < columns; ++column) visit(column, values[column][index]);
  }
};

/// What rows hold that training never saw. Batches add to it, so that a file gets one warning.
struct InputMismatches {
  std::size_t unseen_cells = 0;
  std::size_t first_unseen_row = 0;  ///< Counted through all batches.
  std::string first_unseen;          ///< Its text and place.
  std::size_t ignored_values = 0;
  std::string known_indices;
  std::size_t rows = 0;
  /// The names of the columns that training had full, and that have had no value so far.
  std::map<std::size_t, std::string> empty_columns;

  void warn(const Context& context) const;
};

/// A table's cells in the order and kinds of a schema, not yet imputed, scaled or encoded.
/// A categorical cell is an index into its feature's categories, or `unseen`. Missing is NaN,
/// and so is an ordered category that is none of the levels. Any text is `unseen`; see `texts`.
class InputRows {
 public:
  static constexpr double unseen = -1;

  /// Copies only the columns that must change. `table` and `schema` must outlive the result.
  /// Throws if the table does not fit, and warns of what the schema has not seen.
  InputRows(const Table& table, const Schema& schema, const Context& context);

  /// Adds to `mismatches` rather than warn.
  InputRows(const Table& table, const Schema& schema, InputMismatches& mismatches,
            const Context& context);

  [[nodiscard]] const Schema& schema() const { return *schema_; }
  [[nodiscard]] std::size_t rows() const { return table_->rows(); }

  /// Null if the cells are held as separate columns.
  [[nodiscard]] const Matrix* block() const { return block_ ? &*block_ : nullptr; }

  /// The words of each column of text.
  [[nodiscard]] const std::map<std::size_t, TfIdf>& texts() const { return texts_; }

  /// Calls `visit` with one of the views of a `Matrix`, or a `ColumnsView`.
  template <class Visit>
  auto visit(const Visit& visit) const {
    if (block_) return block_->visit(visit);
    return visit(ColumnsView{starts_.data(), rows(), starts_.size()});
  }

  /// Calls `visit(row, column, value, weight)` for the stored cells of the rows that have weight.
  /// `weights` is empty or has one for each row.
  template <class Visit>
  void for_each_cell(std::span<const double> weights, const Context& context,
                     const Visit& visit) const {
    this->visit([&](const auto& view) {
      for (std::size_t row = 0; row < view.rows; ++row) {
        context.throw_if_cancelled();
        const double weight = weights.empty() ? 1 : weights[row];
        if (weight == 0) continue;
        view.for_each_stored(
            row, [&](std::size_t column, double value) { visit(row, column, value, weight); });
      }
    });
  }

  /// Where a row or a cell is, for messages.
  [[nodiscard]] std::string place(std::size_t row) const { return table_->place(row); }
  [[nodiscard]] std::string place(std::size_t row, std::size_t column) const;

 private:
  void conform(InputMismatches& mismatches, const Context& context);
  void gather_columns(InputMismatches& mismatches, const Context& context);
  Column recode(const Column& given, std::size_t column, InputMismatches& mismatches) const;
  void find_empty_columns(InputMismatches& mismatches) const;
  [[nodiscard]] std::string name(std::size_t column) const;

  const Table* table_;
  const Schema* schema_;
  std::optional<Matrix> block_;
  std::vector<Column> columns_;
  std::vector<const double*> starts_;
  std::map<std::size_t, TfIdf> texts_;
};

}  // namespace hingewood::data
