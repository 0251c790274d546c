#include "svm/predict/calibration.hpp"

#include <Eigen/Cholesky>
#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace hingewood::svm {
namespace {

double logistic(double odds) { return 1 / (1 + std::exp(-odds)); }

/// log(1 + exp(odds)), without overflow.
double softplus(double odds) { return std::max(odds, 0.0) + std::log1p(std::exp(-std::abs(odds))); }

/// Finite, so that differences of these are numbers.
double log_odds(const Sigmoid& sigmoid, double value) {
  return std::clamp((sigmoid.slope * value) + sigmoid.offset, -1e300, 1e300);
}

void normalize(std::span<double> shares) {
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share /= total;
}

/// The mean log loss of a sigmoid on standardised values, which make it well conditioned.
class Likelihood {
 public:
  Likelihood(std::span<const ScoredRow> rows, SideCounts counts, bool centred)
      : rows_(rows),
        high_((counts.positives + 1) / (counts.positives + 2)),
        low_(1 / (counts.negatives + 2)) {
    for (const ScoredRow& row : rows) total_ += row.weight;
    double mean = 0;
    for (const ScoredRow& row : rows) mean += row.weight / total_ * row.value;
    centre_ = centred ? mean : 0;
    double variance = 0;
    for (const ScoredRow& row : rows) {
      variance += row.weight / total_ * std::pow(row.value - centre_, 2);
    }
    // What spread constant values have is rounding, which must not be stretched into a signal.
    unit_ = std::sqrt(variance) > 1e-12 * std::abs(mean) ? std::sqrt(variance) : 1;
  }

  /// Newton's method with backtracking, from `point`, in the coordinates that are free.
  [[nodiscard]] Sigmoid minimize(Sigmoid point, bool free_slope, bool free_offset) const {
    double cost = loss(point);
    for (int iteration = 0; iteration < 100; ++iteration) {
      const Step step = newton_step(point, free_slope, free_offset);
      const auto moved = [&](double length) {
        return Sigmoid{point.slope - (length * step.slope), point.offset - (length * step.offset)};
      };
      // The loss can no longer show a gain this small, yet the step is as good as exact.
      if (step.gain < 1e-13) return moved(1);
      double length = 1;
      double lower = loss(moved(length));
      while (lower > cost - (1e-4 * length * step.gain)) {
        length /= 2;
        if (length < 1e-12) return point;
        lower = loss(moved(length));
      }
      point = moved(length);
      cost = lower;
    }
    return point;
  }

  [[nodiscard]] Sigmoid on_raw_values(Sigmoid point) const {
    return {point.slope / unit_, point.offset - (point.slope / unit_ * centre_)};
  }

 private:
  struct Step {
    double slope;
    double offset;
    double gain;
  };

  [[nodiscard]] double standard(const ScoredRow& row) const {
    return (row.value - centre_) / unit_;
  }
  [[nodiscard]] double target(const ScoredRow& row) const { return row.positive ? high_ : low_; }

  [[nodiscard]] double loss(Sigmoid point) const {
    double sum = 0;
    for (const ScoredRow& row : rows_) {
      const double odds = log_odds(point, standard(row));
      sum += row.weight / total_ * (softplus(odds) - (target(row) * odds));
    }
    return sum;
  }

  [[nodiscard]] Step newton_step(Sigmoid point, bool free_slope, bool free_offset) const {
    Eigen::Vector2d gradient = Eigen::Vector2d::Zero();
    Eigen::Matrix2d hessian = 1e-12 * Eigen::Matrix2d::Identity();
    for (const ScoredRow& row : rows_) {
      const Eigen::Vector2d along(free_slope ? standard(row) : 0, free_offset ? 1 : 0);
      const double chance = point(standard(row));
      gradient += row.weight / total_ * (chance - target(row)) * along;
      hessian += row.weight / total_ * chance * (1 - chance) * along * along.transpose();
    }
    const Eigen::Vector2d step = hessian.inverse() * gradient;
    return {step[0], step[1], step.dot(gradient)};
  }

  std::span<const ScoredRow> rows_;
  double high_;
  double low_;
  double total_ = 0;
  double centre_ = 0;
  double unit_ = 1;
};

/// The chance that the row's class beats the column's.
Eigen::MatrixXd pair_chances(std::span<const double> values, std::span<const Sigmoid> calibration,
                             Eigen::Index classes) {
  Eigen::MatrixXd chances = Eigen::MatrixXd::Ones(classes, classes);
  std::size_t pair = 0;
  for (Eigen::Index first = 0; first < classes; ++first) {
    for (Eigen::Index second = first + 1; second < classes; ++second, ++pair) {
      const double odds = log_odds(calibration[pair], values[pair]);
      chances(first, second) = logistic(odds);
      chances(second, first) = logistic(-odds);
    }
  }
  return chances;
}

}  // namespace

Sigmoid fit_sigmoid(std::span<const ScoredRow> rows, SideCounts counts) {
  constexpr double least_slope = 1e-3;  // For each standard deviation of the values.
  const bool free_offset = std::min(counts.positives, counts.negatives) >= 5;
  const Likelihood likelihood(rows, counts, free_offset);
  Sigmoid best = likelihood.minimize({0, 0}, true, free_offset);
  // The loss is convex, so a bound that the free optimum breaks holds with equality.
  if (best.slope < least_slope) best = likelihood.minimize({least_slope, 0}, false, free_offset);
  return likelihood.on_raw_values(best);
}

void couple_pairs(std::span<const double> values, std::span<const Sigmoid> calibration,
                  std::span<double> probabilities) {
  if (probabilities.size() == 2) {
    const double odds = log_odds(calibration[0], values[0]);
    probabilities[0] = logistic(-odds);
    probabilities[1] = logistic(odds);
    return;
  }
  const auto classes = static_cast<Eigen::Index>(probabilities.size());
  const Eigen::MatrixXd chances = pair_chances(values, calibration, classes);
  std::vector<Eigen::Index> kept;
  for (Eigen::Index label = 0; label < classes; ++label) {
    if (chances.row(label).minCoeff() > 0) kept.push_back(label);
  }
  if (kept.empty()) {
    kept.resize(probabilities.size());
    std::iota(kept.begin(), kept.end(), 0);
  }

  // Minimises p'Qp = sum over pairs of (r_ji p_i - r_ij p_j)^2 subject to sum p = 1. Adding 1 to
  // each cell of Q changes nothing on that plane, and makes the matrix definite.
  const auto count = static_cast<Eigen::Index>(kept.size());
  Eigen::MatrixXd system = Eigen::MatrixXd::Ones(count, count);
  for (Eigen::Index own = 0; own < count; ++own) {
    for (Eigen::Index other = 0; other < count; ++other) {
      if (other == own) continue;
      const double losing = chances(kept[other], kept[own]);
      system(own, own) += losing * losing;
      system(own, other) -= losing * chances(kept[own], kept[other]);
    }
  }
  const Eigen::VectorXd shares = system.ldlt().solve(Eigen::VectorXd::Ones(count));
  std::ranges::fill(probabilities, 0.0);
  for (Eigen::Index own = 0; own < count; ++own) {
    probabilities[kept[own]] = std::max(shares[own], 1e-16);  // Below that it is rounding.
  }
  normalize(probabilities);
}

void normalize_against_rest(std::span<const double> values, std::span<const Sigmoid> calibration,
                            std::span<double> probabilities) {
  // In logarithms, since far from the data every class's chance may underflow.
  for (std::size_t label = 0; label < values.size(); ++label) {
    probabilities[label] = -softplus(-log_odds(calibration[label], values[label]));
  }
  const double largest = std::ranges::max(probabilities);
  for (double& share : probabilities) share = std::exp(share - largest);
  normalize(probabilities);
}

}  // namespace hingewood::svm
