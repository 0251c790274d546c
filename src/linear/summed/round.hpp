#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "data/target_spread.hpp"
#include "linear/problem.hpp"

/// What a `SummedFit` asks of the rows in one round, and the layout of their answer. Every answer
/// is a sum over rows, so the answers of any parts of the rows add up to that of the whole.
namespace hingewood::linear {

/// A class, or every class that is not the positive one.
struct Sides {
  static constexpr std::int32_t rest = -1;

  std::int32_t positive = 0;
  std::int32_t negative = rest;
};

enum class QueryKind : std::uint8_t {
  totals,       ///< Of the weights and the targets.
  moments,      ///< The same, and of the cells.
  derivatives,  ///< The objective and its gradient at `weights`, with the Hessian.
  line,         ///< The derivatives at `weights + step * other`, for each of the steps.
  product,      ///< The Hessian at `weights` times `other`.
};

/// About one decision function.
struct Query {
  QueryKind kind = QueryKind::totals;
  Sides sides = {};
  double width = 0;  ///< As in `RoundedLoss`.
  /// A row enters the Hessian with the chance of its curvature times this, or surely if it is zero.
  double sampling = 0;
  std::vector<double> weights = {};  ///< For the centred columns, and then the intercept's.
  std::vector<double> other = {};
  std::vector<double> steps = {};
};

struct Round {
  Shape shape = Shape::hinge;
  double epsilon = 0;
  double constant = 1;             ///< The cell of the intercept's column.
  double offset = 0;               ///< Taken from a regressor's targets.
  data::TargetBounds bounds = {};  ///< Of the targets, before the offset is taken.
  double reach = 0;                ///< A row so near to the margin counts as on it.
  bool is_precise = false;
  bool is_direct = true;           ///< If not, only the diagonal of a Hessian is summed.
  std::vector<double> costs = {};  ///< C times each class's factor. A regressor has one.
  std::vector<double> centre = {};
  std::vector<Query> queries = {};

  [[nodiscard]] std::size_t columns() const { return centre.size() + 1; }
};

/// The round as plain numbers, for another process, and back. `decode_round` throws if they are
/// not a round.
std::vector<double> encode_round(const Round& round);
Round decode_round(std::span<const double> numbers);

/// The places in the answer to each kind of query.
namespace answer {

/// `totals` and `moments`. Then come each class's weight, each class's rows, and each column's sum.
enum Statistic : std::uint8_t { targets, deviations, squares, statistics_size };

/// `derivatives`. Then come sum_i b_i x_i over the positive b_i and over the negative ones, its
/// derivative by the width, and the Hessian's diagonal or upper triangle. What has a side takes two
/// places.
enum Derivative : std::uint8_t {
  loss,
  row_gap,
  mass,
  linear_term = mass + 2,
  quadratic_term = linear_term + 2,
  clipped_linear_term = quadratic_term + 2,  ///< What the true targets add to it, and to the loss.
  clipped_loss = clipped_linear_term + 2,
  reached,  ///< The clipped targets that the model reaches.
  on_margin,
  inside,
  wrong_side,
  derivatives_size
};

/// `line`, for each step.
enum Line : std::uint8_t { descent, curvature, row_curvatures, line_size };

/// The answer to one query, and the part of it that is a triangle.
std::size_t size(const Round& round, const Query& query);
std::size_t triangle_size(const Round& round, const Query& query);

}  // namespace answer

}  // namespace hingewood::linear
