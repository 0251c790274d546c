#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "explain/entries.hpp"
#include "hingewood/explain.hpp"
#include "model/fitted.hpp"

/// Shapley values. Each function adds to those of `out`, which has its sizes, and uses the caller's
/// threads.
namespace hingewood::explaining {

/// An unknown column sends a row both ways, in proportion to the training weight.
void explain_trees(const model::TreesModel& model, const data::InputRows& input, Explanation& out,
                   const Context& context);

/// An unknown column is zero. The values are sparse.
void explain_trees_from_zero(const model::TreesModel& model, const Matrix& rows, Explanation& out,
                             const Context& context);

/// The weighted mean of the members' values.
void explain_blend(const Model& blend, const Table& table, ExplainOptions options, Explanation& out,
                   const Context& context);

/// Prepared rows to explain. An unknown column takes a background row's value.
struct SvmGame {
  /// Throws `ParameterError` if there are no background rows.
  SvmGame(const Model& model, const model::SvmModel& fitted, const data::InputRows& input,
          const ExplainOptions& options, const Context& context);

  /// The outputs for prepared rows.
  [[nodiscard]] std::vector<double> outputs(const Matrix& prepared, const Context& context) const;

  const model::SvmModel* svm;
  Matrix rows;
  Matrix background;
  std::vector<std::size_t> owners;  ///< The raw column of each prepared one.
  std::size_t classes;
  bool counts_votes;  ///< Whether the outputs are scores made from the functions of pairs.
};

/// One row against one background row: only the prepared columns in which they differ matter.
struct RowPair {
  RowPair(const SvmGame& game, std::size_t row, std::size_t other);

  [[nodiscard]] std::size_t players() const { return starts.size() - 1; }
  [[nodiscard]] std::span<const std::size_t> columns_of(std::size_t player) const {
    return std::span(columns).subspan(starts[player], starts[player + 1] - starts[player]);
  }

  std::size_t present_row;
  std::size_t absent_row;  ///< Among the background rows.
  std::vector<double> present;
  std::vector<double> absent;
  std::vector<std::size_t> filled;   ///< The columns in which either row is not zero.
  std::vector<std::size_t> columns;  ///< Rising, so each raw column's are together.
  std::vector<std::size_t> starts;
};

void refuse_precomputed(const model::KernelModel& svm);

void explain_kernel_svm(const SvmGame& game, const model::KernelModel& svm,
                        const ExplainOptions& options, Explanation& out, const Context& context);
void explain_local_svm(const SvmGame& game, const ExplainOptions& options, Explanation& out,
                       const Context& context);
void explain_linear_svm(const SvmGame& game, const ExplainOptions& options, Explanation& out,
                        const Context& context);

/// From the outputs alone. It tries every subset of few columns, and else samples their orders.
/// `out` has its base values. `whole` is the one machine that gives the outputs, or null.
void explain_agnostic(const SvmGame& game, const KernelSvm* whole, const ExplainOptions& options,
                      Explanation& out, const Context& context);

}  // namespace hingewood::explaining
