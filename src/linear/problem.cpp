#include "linear/problem.hpp"

#include "core/fail.hpp"
#include "core/order_statistics.hpp"

namespace hingewood::linear {

ClippedSums LinearProblem::clipped_sums(std::span<const double> residuals,
                                        std::span<const double> coefficients) const {
  ClippedSums sums;
  for (const auto& [row, cut] : clipped) {
    sums.loss += loss(row, residuals[row] + cut) - loss(row, residuals[row]);
    sums.linear_terms[coefficients[row] < 0] += coefficients[row] * cut;
    // Some way short of it, since the solver's model is only near the optimum.
    const double room = (cut > 0 ? residuals[row] : -residuals[row]) - epsilon;
    if (room <= 0.1 * std::abs(targets[row])) ++sums.reached;
  }
  return sums;
}

Shape classifier_shape(const LinearParams& params) {
  if (params.loss == Loss::epsilon_insensitive ||
      params.loss == Loss::squared_epsilon_insensitive) {
    fail<ParameterError>(
        "an epsilon-insensitive loss is for regression; for a classifier set loss to hinge, "
        "squared_hinge or log");
  }
  if (params.epsilon != 0)
    fail<ParameterError>("epsilon is for regression; leave it out for a classifier");
  if (params.penalty == Penalty::l1 && params.loss == Loss::hinge) {
    fail<ParameterError>(
        "penalty l1 does not go with loss hinge; use squared_hinge or log, or penalty l2");
  }
  if (std::isinf(params.C)) {
    if (params.penalty == Penalty::l1 || params.loss == Loss::log) {
      fail<ParameterError>("C=inf does not go with {}; give a finite C",
                           params.loss == Loss::log ? "loss log" : "penalty l1");
    }
    return Shape::hard_margin;
  }
  if (params.loss == Loss::log) return Shape::logistic;
  return params.loss == Loss::hinge ? Shape::hinge : Shape::squared;
}

Shape regressor_shape(const LinearParams& params) {
  if (params.loss == Loss::hinge || params.loss == Loss::squared_hinge ||
      params.loss == Loss::log) {
    fail<ParameterError>(
        "this loss is for classifiers; for regression set loss to epsilon_insensitive or "
        "squared_epsilon_insensitive");
  }
  if (params.penalty == Penalty::l1)
    fail<ParameterError>("penalty l1 is for classifiers; use penalty l2 for regression");
  if (std::isinf(params.C))
    fail<ParameterError>("C=inf is for classifiers; give a finite C for regression");
  return params.loss == Loss::squared_epsilon_insensitive ? Shape::squared : Shape::hinge;
}

Intercept intercept_of(const LinearParams& params) {
  if (params.penalized_intercept && !params.fit_intercept) {
    fail<ParameterError>(
        "penalized_intercept needs an intercept; turn it off, or fit_intercept on");
  }
  if (params.intercept_scaling != 1 && !params.penalized_intercept) {
    fail<ParameterError>(
        "intercept_scaling needs a penalised intercept; leave it at 1, or turn "
        "penalized_intercept on");
  }
  if (!params.fit_intercept) return {.constant = 0, .is_free = false};
  return {.constant = params.intercept_scaling, .is_free = !params.penalized_intercept};
}

void centre_targets(LinearProblem& problem) {
  std::vector<double> sorted = problem.targets;
  const double median = upper_median(sorted);
  const auto [lowest, highest] = std::ranges::minmax(sorted);
  const double centre =
      highest - lowest <= 2 * problem.epsilon ? std::midpoint(lowest, highest) : median;
  for (double& target : problem.targets) target -= centre;
  problem.offset = centre;
}

std::vector<double> starting_weights(const LinearSvm& start, std::size_t function,
                                     std::span<const double> centre, double offset,
                                     double constant) {
  const auto slopes = std::span(start.weights).subspan(function * centre.size(), centre.size());
  const double intercept = start.intercepts[function] - offset + inner_product(slopes, centre);
  std::vector<double> weights(slopes.begin(), slopes.end());
  weights.push_back(constant == 0 ? 0 : intercept / constant);
  return weights;
}

}  // namespace hingewood::linear
