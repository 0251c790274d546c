#pragma once

#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "support/files.hpp"

namespace hingewood {

/// Seeded rows of numbers from -1 to 1, with a target in which the first three columns interact.
struct SampleRows {
  explicit SampleRows(std::size_t rows, std::size_t columns = 3, std::uint64_t seed = 1)
      : width(columns), cells(rows * columns) {
    Random random(seed);
    for (double& cell : cells) cell = (2 * random.fraction()) - 1;
    for (std::size_t index = 0; index < rows; ++index) {
      const Numbers own = row(index);
      values.push_back((2 * own[0]) + (own[1] * own[2]) + (0.5 * own[1]));
    }
  }

  [[nodiscard]] std::size_t rows() const { return values.size(); }

  [[nodiscard]] Numbers row(std::size_t index) const {
    const auto own = std::span(cells).subspan(index * width, width);
    return {own.begin(), own.end()};
  }

  /// Other rows with the same columns, which are named a, b, c and so on.
  [[nodiscard]] Table table(const Numbers& others) const {
    Texts names;
    for (char name = 'a'; names.size() < width; ++name) names.emplace_back(1, name);
    return {Matrix::dense(others, others.size() / width, width), names};
  }
  [[nodiscard]] Table table() const { return table(cells); }

  /// The target, or for some `classes` the number of its range.
  [[nodiscard]] Column target(int classes) const {
    Numbers numbers = values;
    for (double& number : numbers) {
      if (classes > 0)
        number = std::clamp(std::floor((number + 2) * classes / 4), 0.0, classes - 1.0);
    }
    return Column::numeric("y", numbers);
  }

  /// A regressor for no `classes`.
  [[nodiscard]] Model fit(const Params& params, int classes) const {
    return classes == 0 ? train_regressor(table(), values, params)
                        : train_classifier(table(), find_classes(target(classes)), params);
  }

  std::size_t width;
  Numbers cells;
  Numbers values;
};

inline TreeParams small_tree() { return {.max_depth = 4, .ccp_alpha = 0}; }

inline ForestParams small_forest() { return {.n_estimators = 12, .tree = small_tree()}; }

/// In double precision, so that a test's own sums agree with it closely.
inline SvmParams precise_svm(Kernel kernel = Kernel::rbf) {
  return {.kernel = kernel, .gamma = 0.4, .coef0 = 0.5, .precision = Precision::double_};
}

inline std::vector<Params> every_kind() {
  return {precise_svm(), LinearParams(), small_tree(), small_forest()};
}

/// The message of the `ParameterError` that `work` throws.
std::string refusal_of(const auto& work) { return error_of<ParameterError>(work); }

}  // namespace hingewood
