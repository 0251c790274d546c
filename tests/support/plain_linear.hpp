#pragma once

#include <algorithm>
#include <cmath>
#include <random>
#include <string>
#include <vector>

#include "linear/linear_fit.hpp"

namespace hingewood {

/// A training set for a linear SVM, with its objective in plain loops.
struct LinearCase {
  std::size_t columns;
  std::vector<double> cells;
  std::vector<double> targets;  ///< 1 and -1 for a classifier.
  std::vector<double> weights = std::vector<double>(targets.size(), 1);

  [[nodiscard]] std::size_t rows() const { return targets.size(); }
  [[nodiscard]] double cell(std::size_t row, std::size_t column) const {
    return cells[(row * columns) + column];
  }

  [[nodiscard]] Matrix matrix(bool sparse = false) const {
    if (!sparse) return Matrix::dense(cells, rows(), columns);
    std::vector<double> values;
    std::vector<std::int64_t> indices;
    std::vector<std::int64_t> starts = {0};
    for (std::size_t index = 0; index < cells.size(); ++index) {
      if (cells[index] != 0) {
        values.push_back(cells[index]);
        indices.push_back(static_cast<std::int64_t>(index % columns));
      }
      if ((index + 1) % columns == 0) starts.push_back(std::ssize(values));
    }
    return Matrix::sparse(values, indices, starts, columns);
  }

  static bool regresses(Loss loss) {
    return loss == Loss::epsilon_insensitive || loss == Loss::squared_epsilon_insensitive;
  }

  [[nodiscard]] LinearSvm fit(const LinearParams& params, const Matrix& rows,
                              const Context& context = {}, const LinearSvm* start = nullptr) const {
    if (regresses(params.loss)) {
      return linear::fit_linear_regressor(rows, {.weights = weights, .values = targets}, params,
                                          start, context);
    }
    const std::vector<std::string> labels = {"no", "yes"};
    std::vector<std::int32_t> classes(targets.size());
    std::ranges::transform(targets, classes.begin(), [](double target) { return target > 0; });
    return linear::fit_linear_classifier(rows, {labels, classes, weights}, params, start, context);
  }

  [[nodiscard]] LinearSvm fit(const LinearParams& params) const { return fit(params, matrix()); }

  [[nodiscard]] long double value(const LinearSvm& svm, std::size_t row) const {
    long double sum = svm.intercepts[0];
    for (std::size_t column = 0; column < columns; ++column)
      sum += static_cast<long double>(svm.weights[column]) * cell(row, column);
    return sum;
  }

  [[nodiscard]] double objective(const LinearParams& params, const LinearSvm& svm) const {
    const auto penalty = [&](double weight) {
      return params.penalty == Penalty::l1 ? std::abs(weight) : weight * weight / 2;
    };
    long double sum =
        params.penalized_intercept ? penalty(svm.intercepts[0] / params.intercept_scaling) : 0;
    for (const double weight : svm.weights) sum += penalty(weight);
    for (std::size_t row = 0; row < rows(); ++row) {
      const long double margin = targets[row] * value(svm, row);
      const long double miss = regresses(params.loss)
                                   ? std::abs(targets[row] - value(svm, row)) - params.epsilon
                                   : 1 - margin;
      long double loss = std::max(miss, 0.0L);
      if (params.loss == Loss::squared_hinge || params.loss == Loss::squared_epsilon_insensitive)
        loss *= loss;
      if (params.loss == Loss::log)
        loss = std::max(-margin, 0.0L) + std::log1p(std::exp(-std::abs(margin)));
      if (loss > 0) sum += params.C * weights[row] * loss;
    }
    return static_cast<double>(sum);
  }
};

/// Intercept modes 0, 1 and 2 are free, absent and penalised.
inline LinearParams linear_params(Loss loss, double cost, int mode, Penalty penalty = Penalty::l2) {
  return {.C = cost,
          .loss = loss,
          .penalty = penalty,
          .epsilon = LinearCase::regresses(loss) ? 0.2 : 0,
          .fit_intercept = mode != 1,
          .penalized_intercept = mode == 2,
          .intercept_scaling = mode == 2 ? 3.0 : 1.0};
}

struct LinearRecipe {
  std::size_t rows;
  std::size_t columns;
  double density = 1;
  double noise = 1;
  bool regression = false;
  /// Adds weights, a constant column, a repeated column and repeated rows.
  bool awkward = false;
  /// Gives the columns scales from 1e-3 to 1e3, and one an offset of 1e6.
  bool unscaled = false;
};

inline LinearCase random_linear_case(const LinearRecipe& recipe, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  std::bernoulli_distribution stored(recipe.density);
  const std::size_t columns = recipe.columns;
  LinearCase data = {columns, std::vector<double>(recipe.rows * columns),
                     std::vector<double>(recipe.rows)};
  std::vector<double> truth(columns);
  for (double& weight : truth) weight = 2 * normal(random) / std::sqrt(recipe.density * columns);
  for (std::size_t row = 0; row < recipe.rows; ++row) {
    double* cells = &data.cells[row * columns];
    for (std::size_t column = 0; column < columns; ++column)
      cells[column] = stored(random) ? normal(random) : 0;
    if (recipe.awkward) {
      cells[columns - 1] = 3;
      if (columns > 3) cells[columns - 2] = cells[1];
      if (row % 5 == 4) std::copy_n(cells - columns, columns, cells);
      data.weights[row] = static_cast<double>((row + 1) % 7) / 2;
    }
    double value = 0.3 + (recipe.noise * normal(random));
    for (std::size_t column = 0; column + 1 < columns; ++column)
      value += truth[column] * cells[column];
    data.targets[row] = recipe.regression ? value : std::copysign(1, value);
  }
  for (std::size_t index = 0; recipe.unscaled && index < data.cells.size(); ++index) {
    const std::size_t column = index % columns;
    data.cells[index] =
        column == 0 ? data.cells[index] + 1e6
                    : data.cells[index] * std::pow(10, static_cast<int>(column * 6 % 7) - 3);
  }
  return data;
}

}  // namespace hingewood
