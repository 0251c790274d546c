#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/progress.hpp"
#include "hingewood/linear_params.hpp"
#include "hingewood/linear_svm.hpp"
#include "linear/summed/summed_newton.hpp"

namespace hingewood::linear {

/// What a `SummedFit` knows without the rows.
struct SummedProblem {
  /// Its `class_weight` counts; its probabilities, scaling and imputation are the caller's.
  LinearParams params;
  std::size_t columns = 0;
  std::vector<std::string> labels = {};  ///< None for a regressor.
  data::TargetBounds bounds = {};        ///< A regressor's, as `target_spread` gives them.
  bool by_pairs = false;                 ///< Each class from each, rather than from the rest.
  bool is_sparse = false;                ///< Whether any part of the rows is.
  /// In place of the plain penalty. The rows are then taken to be like its own, and the loss
  /// to be a hinge.
  std::shared_ptr<const PenaltyMatrix> penalty = nullptr;
  /// The error of a cell unless a round is precise. Zero if the source has no choice.
  double cell_error = 0;
  bool starts_precise = false;
  LinearSvm start = {};  ///< An earlier fit to begin from. One of another shape is no harm.
};

/// Fits a linear SVM without holding its rows, which may be made block by block or lie on other
/// machines:
///
///   while (!fit.is_done()) fit.tell(the sum over all parts of sum_round(fit.round(), part));
///
/// The functions advance together, so that a round makes each row once.
class SummedFit {
 public:
  /// Throws `ParameterError` for what it cannot solve. The context must outlive it.
  SummedFit(SummedProblem problem, const Context& context);
  SummedFit(const SummedFit&) = delete;
  SummedFit& operator=(const SummedFit&) = delete;

  [[nodiscard]] const SummedProblem& problem() const { return problem_; }

  /// Before the rounds, takes a function that was solved in another way. Threads may give different
  /// functions at once.
  void accept(std::size_t function, std::span<const double> slopes, double intercept,
              const FitReport& report, Stop stop);

  [[nodiscard]] bool is_done() const { return round_.queries.empty(); }
  [[nodiscard]] const Round& round() const { return round_; }
  void tell(std::span<const double> answers);

  /// Warns if it did not converge. The calibration is left empty.
  [[nodiscard]] LinearSvm finish();

 private:
  struct Running {
    std::size_t function;
    SummedNewton newton;
  };

  void take_statistics(std::span<const double> sums);
  void start(std::size_t function);
  void keep(const Running& running);
  void pose_queries();

  SummedProblem problem_;
  const Context* context_;
  Deadline deadline_;
  Intercept intercept_;
  std::vector<Sides> sides_;
  ProgressMeter meter_;
  Round round_;
  int statistics_rounds_ = 0;
  std::vector<double> class_costs_;  ///< Of all of each class's rows together.
  std::vector<double> class_rows_;
  double typical_square_ = 0;
  double target_spread_ = 1;
  std::size_t started_ = 0;
  std::vector<Running> running_;
  std::vector<char> is_accepted_;
  std::vector<Stop> stops_;
  LinearSvm svm_;
};

}  // namespace hingewood::linear
