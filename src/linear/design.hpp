#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "core/buffer.hpp"
#include "linear/row_storage.hpp"

namespace hingewood::linear {

/// How the intercept enters: as the weight of one more column, which holds `constant`.
struct Intercept {
  double constant = 1;  ///< Zero if there is none.
  bool is_free = true;  ///< Of the penalty.
};

/// Some rows of a matrix that is sparse, or dense with the cells of a row adjacent.
struct PickedRows {
  Matrix matrix;
  std::vector<std::size_t> rows = first_rows(matrix.rows());
};

/// A multiple of each of some rows.
struct Terms {
  RowList places;
  std::span<const double> scales;
};

/// The training rows x_i as the solvers see them: centred if the intercept is free, and with its
/// column last. All arithmetic is in double, and no sum depends on the number of threads.
class Design {
 public:
  Design(const Matrix& matrix, RowList rows, Intercept intercept, const Context& context);

  /// In place and around a given centre, which is zero if the rows are sparse.
  Design(PickedRows block, std::vector<double> centre, double constant, const Context& context);

  [[nodiscard]] std::size_t rows() const { return places_.size(); }
  [[nodiscard]] std::size_t columns() const { return centre().size() + 1; }
  [[nodiscard]] RowList all_rows() const { return places_; }
  [[nodiscard]] const Intercept& intercept() const { return intercept_; }
  [[nodiscard]] std::span<const double> centre() const { return storage_.centre; }
  /// The cells that a row stores, and its squared norm, on average over a sample.
  [[nodiscard]] double typical_cells() const { return typical_cells_; }
  [[nodiscard]] double typical_square() const;

  /// 1, or 0 for a free intercept.
  [[nodiscard]] double penalty(std::size_t column) const {
    return intercept_.is_free && column == centre().size() ? 0 : 1;
  }

  /// Without the intercept's column.
  [[nodiscard]] std::vector<double> squared_norms() const;
  [[nodiscard]] double dot(std::size_t place, std::span<const double> weights) const;
  void add_row(std::size_t place, double scale, std::span<double> sums) const;

  /// `out[k] = x[places[k]] . weights`.
  void multiply(RowList places, std::span<const double> weights, std::span<double> out) const;

  /// These add scale * x, scale * x^2 cell by cell, and scale * x x' for each term. The last fills
  /// the upper triangle of a square whose side is `padded_side(columns())`.
  void add_rows(const Terms& terms, std::span<double> sums) const;
  void add_squares(const Terms& terms, std::span<double> sums) const;
  void add_outer_products(const Terms& terms, std::span<double> square) const;

 private:
  [[nodiscard]] double squared_norm(std::size_t place) const;
  void multiply_inline(RowList places, const double* weights, double* out) const;
  void add_rows_inline(const Terms& terms, double* sums) const;
  void add_dense_outer_products(const Terms& terms, double* square) const;

  template <class Visit>
  void for_each_cell(std::size_t place, const Visit& visit) const;

  const Context* context_;
  Intercept intercept_;
  RowStorage storage_;
  std::vector<std::size_t> places_;
  double typical_cells_ = 1;
};

/// Gathers terms without a branch.
class TermList {
 public:
  explicit TermList(std::size_t capacity) : places_(capacity + 1), scales_(capacity + 1) {}

  /// Keeps the rows below `count` whose `scale(place)` is not zero.
  template <class Scale>
  Terms collect(std::size_t count, const Scale& scale) {
    std::size_t kept = 0;
    for (std::size_t place = 0; place < count; ++place) {
      const double value = scale(place);
      places_[kept] = place;
      scales_[kept] = value;
      kept += std::abs(value) > 0;
    }
    return {{places_.data(), kept}, {scales_.data(), kept}};
  }

 private:
  Buffer<std::size_t> places_;
  Buffer<double> scales_;
};

}  // namespace hingewood::linear
