#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "core/random.hpp"
#include "tree/tree_fit.hpp"

namespace hingewood {

/// Noisy rows with a number, a number with gaps and a category, and a way to grow trees on them.
/// The seed also chooses the criterion, the kind of weights and splits, and any constraint.
class RandomTreeProblem {
 public:
  static constexpr std::size_t columns = 3;

  RandomTreeProblem(std::uint64_t seed, std::size_t rows) {
    params.criterion = static_cast<Criterion>(1 + (seed % 5));
    params.ccp_alpha = 0;
    if (seed % 2 == 1) params.categorical_split = CategoricalSplit::multiway;
    if (seed % 7 == 0) params.monotonic_cst = {1, 0, 0};
    if (seed % 5 < 2) data.class_count = params.monotonic_cst.empty() ? 3 : 2;
    Random random(seed);
    std::vector<double> cells;
    for (std::size_t row = 0; row < rows; ++row) {
      const double number = random.fraction();
      const double gappy = random.below(5) == 0 ? std::numeric_limits<double>::quiet_NaN()
                                                : std::rint(100 * random.fraction()) / 100;
      const auto category = static_cast<double>(random.below(4));
      cells.insert(cells.end(), {number, gappy, category});
      const double value = (number + (std::fmod(category, 3) / 2) + random.fraction()) / 3;
      values_.push_back(value);
      classes_.push_back(static_cast<std::int32_t>(value * static_cast<double>(data.class_count)));
      weights_.push_back(seed % 3 == 0 ? 0.5 + random.fraction()
                                       : static_cast<double>(1 + random.below(2)));
    }
    data.rows = Matrix::dense(std::move(cells), rows, columns);
    data.category_counts = category_counts_;
    data.weights = weights_;
    if (data.class_count > 0) {
      data.classes = classes_;
    } else {
      data.values = values_;
    }
  }
  RandomTreeProblem(const RandomTreeProblem&) = delete;
  RandomTreeProblem& operator=(const RandomTreeProblem&) = delete;
  ~RandomTreeProblem() = default;

  [[nodiscard]] Tree fit(int threads = 1) const {
    return tree::fit_tree(data, params, {.threads = threads});
  }

  [[nodiscard]] std::vector<double> row(std::size_t index) const {
    std::vector<double> cells(columns);
    data.rows.read_row(index, cells);
    return cells;
  }

  tree::TreeData data;
  TreeParams params;

 private:
  std::vector<std::size_t> category_counts_ = {0, 0, 4};
  std::vector<std::int32_t> classes_;
  std::vector<double> values_;
  std::vector<double> weights_;
};

}  // namespace hingewood
