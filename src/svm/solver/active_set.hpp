#pragma once

#include <array>
#include <span>
#include <vector>

#include "simd/scans.hpp"
#include "svm/kernel/kernel_source.hpp"
#include "svm/solver/dual_problem.hpp"

namespace hingewood::svm {

/// The steepest slopes of each group of variables.
struct Slopes {
  std::array<double, 2> top;     ///< Among those that can rise.
  std::array<double, 2> bottom;  ///< Among those that can fall.

  [[nodiscard]] double violation() const {
    return std::max(top[0] - bottom[0], top[1] - bottom[1]);
  }
};

/// A point of a dual problem whose gradient is kept current only for the variables that are active.
///
/// Those have consecutive places. The others are shrunk, in batches that remember how the active
/// variables stood, so that restoring them costs only the changes since.
class ActiveSet {
 public:
  ActiveSet(const DualProblem& problem, DualPoint& point);

  [[nodiscard]] std::size_t size() const { return indices_.size(); }
  [[nodiscard]] bool is_shrunk() const { return !batches_.empty(); }
  [[nodiscard]] RowList indices() const { return indices_; }
  [[nodiscard]] RowList rows() const { return rows_; }
  [[nodiscard]] std::size_t group_count() const { return problem_->group_count(); }
  [[nodiscard]] std::size_t group(std::size_t place) const {
    return problem_->group_of(indices_[place]);
  }
  [[nodiscard]] double epsilon() const { return problem_->epsilon; }

  /// By place, with padding up to a multiple of `simd::row_alignment`.
  [[nodiscard]] double* gradient() { return gradient_.data(); }
  [[nodiscard]] const double* gradient() const { return gradient_.data(); }

  [[nodiscard]] const Variable& variable(std::size_t place) const {
    return point_->variables[indices_[place]];
  }
  void set_value(std::size_t place, double value);

  /// How much each variable of the group wants to rise, or to fall.
  [[nodiscard]] simd::Scores rise_scores(std::size_t group) const {
    return {std::span(gradient_).first(size()), rise_[group].data(), 1};
  }
  [[nodiscard]] simd::Scores fall_scores(std::size_t group) const {
    return {std::span(gradient_).first(size()), fall_[group].data(), -1};
  }
  [[nodiscard]] Slopes slopes() const;

  /// The places of the variables that are free, or whose slope is above `limits.bottom` if they
  /// can rise, or below `limits.top` if they can fall.
  [[nodiscard]] std::vector<std::size_t> places_to_keep(const Slopes& limits) const;

  /// Shrinks away all but the listed places, which keep their order.
  void shrink_to(RowList kept);

  /// Makes the point's gradient current for the active variables.
  void store_gradient();

  /// Makes every variable active and the point's whole gradient current. The shrunk ones take the
  /// places after those that were active.
  template <class Real>
  void unshrink(const KernelSource<Real>& kernel);

 private:
  struct Batch {
    std::vector<std::size_t> shrunk;
    std::vector<std::size_t> active;
    std::vector<double> active_values;
  };

  void append(RowList indices);

  const DualProblem* problem_;
  DualPoint* point_;
  std::vector<std::size_t> indices_;
  std::vector<std::size_t> rows_;
  std::vector<double> gradient_;
  /// For each group; the other group's variables are blocked.
  std::array<std::vector<double>, 2> rise_;
  std::array<std::vector<double>, 2> fall_;
  std::vector<Batch> batches_;
};

}  // namespace hingewood::svm
