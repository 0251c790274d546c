#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "hingewood/explain.hpp"

/// Shapley values of SVMs, where an unknown column takes a background row's value. Each function
/// adds to `out.values`, which has its size, and uses the caller's threads.
namespace hingewood {

/// Prepared rows to explain, and to compare with.
struct SvmGame {
  const Model* model;
  Matrix rows;
  Matrix background;
  std::vector<std::size_t> owners;  ///< The raw column of each prepared one.
  Decisions decisions;

  /// Whether the outputs are scores made from the decision functions of pairs of classes.
  [[nodiscard]] bool counts_votes() const;

  /// The outputs for prepared rows.
  [[nodiscard]] std::vector<double> outputs(const Matrix& prepared, const Context& context) const;
};

/// One row against one background row: only the prepared columns in which they differ matter.
struct Contrasted {
  Contrasted(const SvmGame& game, std::size_t row, std::size_t other);

  [[nodiscard]] std::size_t players() const { return starts.size() - 1; }
  [[nodiscard]] std::span<const std::size_t> columns_of(std::size_t player) const {
    return std::span(columns).subspan(starts[player], starts[player + 1] - starts[player]);
  }

  std::vector<double> present;
  std::vector<double> absent;
  std::vector<std::size_t> columns;  ///< Rising, so each raw column's are together.
  std::vector<std::size_t> starts;
};

/// For outputs that are the decision functions themselves.
void explain_linear(const SvmGame& game, Explanation& out);
void explain_rbf(const SvmGame& game, Explanation& out, const Context& context);

/// For any outputs. It tries every subset of few columns, and else samples their orders.
/// `out` has its base values.
void explain_by_trial(const SvmGame& game, const ExplainOptions& options, Explanation& out,
                      const Context& context);

}  // namespace hingewood
