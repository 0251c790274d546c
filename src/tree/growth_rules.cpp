#include "tree/growth_rules.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/fail.hpp"

namespace hingewood::tree {
namespace {

Criterion resolve_criterion(Criterion criterion, bool classifies, bool in_forest) {
  if (criterion == Criterion::automatic) {
    if (!classifies) return Criterion::squared_error;
    return in_forest ? Criterion::gini : Criterion::entropy;
  }
  if (classifies != (criterion == Criterion::gini || criterion == Criterion::entropy)) {
    fail<ParameterError>(
        "this criterion does not apply to {}; choose {}",
        classifies ? "classification" : "regression",
        classifies ? "gini or entropy" : "squared_error, absolute_error or poisson");
  }
  return criterion;
}

void check_targets(const TreeData& data, Criterion criterion) {
  constexpr double widest_target = 1e90;
  double sum = 0;
  double largest = 0;
  for (std::size_t row = 0; row < data.values.size(); ++row) {
    const double value = data.weights[row] > 0 ? data.values[row] : 0;
    sum += value;
    largest = std::max(largest, std::abs(value));
    if (std::abs(value) > widest_target) {
      fail(
          "row {} (counting from 0) has the target {}, whose squares would overflow; rescale the "
          "targets",
          row, value);
    }
    if (criterion == Criterion::poisson && value < 0) {
      fail(
          "row {} (counting from 0) has the negative target {}, which Poisson regression does not "
          "allow; choose another criterion",
          row, value);
    }
  }
  if (largest > 0 && largest < 1 / widest_target) {
    fail("the largest target is {} in magnitude, and its squares would vanish; rescale the targets",
         largest);
  }
  if (criterion == Criterion::poisson && sum == 0) {
    fail(
        "every target is zero, and Poisson regression needs a positive sum; choose another "
        "criterion");
  }
}

/// Gains hold the fourth power of a weight.
void check_weights(const TreeData& data) {
  const double largest = std::ranges::max(data.weights);
  if (largest < 1e-30 || largest > 1e30) {
    fail(
        "the largest weight is {}, and a tree needs it between 1e-30 and 1e30; multiply all the "
        "weights by one number, which leaves the splits as they are",
        largest);
  }
}

void check_monotonic(const TreeParams& params, const TreeData& data) {
  const auto& directions = params.monotonic_cst;
  if (directions.empty()) return;
  if (data.target_count() > 1) {
    fail<ParameterError>(
        "Monotonicity constraints are not supported with multiple outputs; leave monotonic_cst "
        "out, or fit a model for each target");
  }
  if (directions.size() != data.rows.columns()) {
    fail<ParameterError>("monotonic_cst has {} entries for {} columns; give one for each column",
                         directions.size(), data.rows.columns());
  }
  if (data.class_count > 2) {
    fail<ParameterError>(
        "Monotonicity constraints are not supported with multiclass classification; monotonic_cst "
        "needs two classes, or regression");
  }
  for (std::size_t column = 0; column < data.category_counts.size(); ++column) {
    if (directions[column] == 0 || data.category_counts[column] == 0) continue;
    fail<ParameterError>(
        "monotonic_cst constrains column {} (counting from 0), whose categories have no order; "
        "give it 0",
        column);
  }
}

/// A share of the rows is rounded up, as in scikit-learn.
std::size_t row_limit(const Amount& amount, const TreeData& data) {
  if (amount.rule == Amount::Rule::count) return static_cast<std::size_t>(amount.value);
  const auto rows = std::ranges::count_if(data.weights, [](double weight) { return weight > 0; });
  return static_cast<std::size_t>(std::ceil(amount.value * static_cast<double>(rows)));
}

}  // namespace

std::size_t part_of(const Amount& amount, std::size_t total, std::string_view name,
                    std::string_view things) {
  const auto whole = static_cast<double>(total);
  double part = whole;
  if (amount.rule == Amount::Rule::sqrt) part = std::sqrt(whole);
  if (amount.rule == Amount::Rule::log2) part = std::log2(whole);
  if (amount.rule == Amount::Rule::share) part = amount.value * whole;
  if (amount.rule == Amount::Rule::count) part = amount.value;
  if (part > whole)
    fail<ParameterError>("{} is {}, but there are only {} {}; give at most that", name,
                         amount.value, total, things);
  return static_cast<std::size_t>(std::max(part, 1.0));
}

GrowthRules resolve_rules(const TreeParams& params, const TreeData& data, std::size_t columns,
                          bool in_forest) {
  const Criterion criterion = resolve_criterion(params.criterion, data.class_count > 0, in_forest);
  for (std::size_t target = 0; target < data.target_count(); ++target)
    check_targets(data.for_target(target), criterion);
  check_weights(data);
  if (in_forest && params.search != TreeSearch::greedy)
    fail<ParameterError>("the search optimal is for a single tree; leave it out");
  check_monotonic(params, data);
  Amount tried = params.max_features;
  if (tried.rule == Amount::Rule::automatic && in_forest && data.class_count > 0)
    tried = Amount::Rule::sqrt;
  // scikit-learn takes a larger count to mean all.
  if (tried.rule == Amount::Rule::count)
    tried.value = std::min(tried.value, static_cast<double>(columns));
  const std::size_t min_rows = std::max<std::size_t>(row_limit(params.min_samples_leaf, data), 1);
  return {
      .criterion = criterion,
      .random_cuts = params.splitter == Splitter::random,
      .multiway = params.categorical_split == CategoricalSplit::multiway,
      .max_depth = static_cast<std::size_t>(
          params.max_depth.value_or(std::numeric_limits<std::int64_t>::max())),
      .min_rows_to_split = std::max(row_limit(params.min_samples_split, data), 2 * min_rows),
      .min_rows = min_rows,
      .min_weight_share = params.min_weight_fraction_leaf,
      .max_features = part_of(tried, columns, "max_features", "columns"),
      .max_leaves = static_cast<std::size_t>(params.max_leaf_nodes.value_or(0)),
      .min_decrease = params.min_impurity_decrease,
      .directions = data.class_count == 1 ? std::span<const std::int64_t>() : params.monotonic_cst,
      .tidy_thresholds = !in_forest,
      .shuffles_columns = in_forest,
      .spawns_subtrees = !in_forest};
}

}  // namespace hingewood::tree
