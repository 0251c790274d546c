#include "explain/counterfactual/dual_simplex.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>

namespace hingewood::explaining {
namespace {

constexpr double tolerance = 1e-11;
constexpr double infinity = std::numeric_limits<double>::infinity();

/// Each row gets a slack. With those basic and all else at its lower bound, it is dual feasible.
class Tableau {
 public:
  explicit Tableau(const LinearProgramme& given)
      : rows_(given.rows),
        costs_(given.costs),
        lower_(given.lower),
        upper_(given.upper),
        values_(given.lower) {
    const std::size_t width = costs_.size() + rows_.size();
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      std::vector<double>& own = rows_[row];
      values_.push_back(
          std::inner_product(own.begin(), own.end(), given.lower.begin(), -given.needs[row]));
      for (double& entry : own) entry = -entry;
      basis_.push_back(own.size() + row);
      own.resize(width);
      own[basis_.back()] = 1;
    }
    costs_.resize(width);
    lower_.resize(width);
    upper_.resize(width, infinity);
  }

  Vertex solve() {
    for (std::size_t left = 20 * costs_.size(); left > 0; --left) {
      std::size_t row = 0;
      for (std::size_t other = 1; other < rows_.size(); ++other)
        row = std::abs(excess(other)) > std::abs(excess(row)) ? other : row;
      if (std::abs(excess(row)) <= tolerance) {
        values_.resize(values_.size() - rows_.size());
        return {values_};
      }
      const std::optional<std::size_t> entering = ratio_test(row);
      if (!entering) return {};
      pivot(row, *entering);
    }
    return {std::nullopt, true};
  }

 private:
  /// How far the row's basic variable is above its bounds, or below.
  [[nodiscard]] double excess(std::size_t row) const {
    const std::size_t own = basis_[row];
    return values_[own] - std::clamp(values_[own], lower_[own], upper_[own]);
  }

  [[nodiscard]] std::optional<std::size_t> ratio_test(std::size_t row) const {
    const double side = excess(row) > 0 ? 1 : -1;
    std::optional<std::size_t> best;
    double least = infinity;
    for (std::size_t column = 0; column < costs_.size(); ++column) {
      const double pull = side * rows_[row][column] * (values_[column] == upper_[column] ? -1 : 1);
      if (column == basis_[row] || lower_[column] == upper_[column] || pull <= tolerance) continue;
      if (const double ratio = std::abs(costs_[column]) / pull; ratio < least) {
        least = ratio;
        best = column;
      }
    }
    return best;
  }

  void pivot(std::size_t row, std::size_t column) {
    std::vector<double>& own = rows_[row];
    const double entry = own[column];
    const double move = excess(row) / entry;
    const std::size_t leaving = basis_[row];
    values_[leaving] = std::clamp(values_[leaving], lower_[leaving], upper_[leaving]);
    values_[column] += move;
    basis_[row] = column;
    for (double& cell : own) cell /= entry;
    const auto eliminate = [&](std::vector<double>& line) {
      const double factor = line[column];
      for (std::size_t place = 0; place < line.size(); ++place) line[place] -= factor * own[place];
    };
    for (std::size_t other = 0; other < rows_.size(); ++other) {
      if (other == row) continue;
      values_[basis_[other]] -= rows_[other][column] * move;
      eliminate(rows_[other]);
    }
    eliminate(costs_);
  }

  std::vector<std::vector<double>> rows_;
  std::vector<double> costs_;
  std::vector<double> lower_;
  std::vector<double> upper_;
  std::vector<double> values_;
  std::vector<std::size_t> basis_;
};

}  // namespace

Vertex solve(const LinearProgramme& programme) { return Tableau(programme).solve(); }

}  // namespace hingewood::explaining
