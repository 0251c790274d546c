#include "linear/solver/solver.hpp"

#include "linear/solver/methods.hpp"
#include "linear/solver/newton_system.hpp"
#include "linear/solver/smooth_loss.hpp"

namespace hingewood::linear {
namespace {

/// A hinge's best intercept may be a whole interval. Its middle is an answer that does not depend
/// on the solver's path.
void centre_intercept(const LinearProblem& problem, GapMonitor& monitor) {
  Iterate iterate = monitor.best();
  monitor.evaluate(iterate);
  std::vector<std::pair<double, double>> breakpoints;
  double total = 0;
  for (std::size_t row = 0; row < problem.rows(); ++row) {
    const double residual = monitor.residuals()[row];
    if (problem.above[row] > 0)
      breakpoints.emplace_back(residual - problem.epsilon, problem.above[row]);
    if (problem.below[row] > 0)
      breakpoints.emplace_back(residual + problem.epsilon, problem.below[row]);
    total += problem.above[row];
  }
  std::ranges::sort(breakpoints);
  double slope = -total;
  for (std::size_t index = 0; index + 1 < breakpoints.size(); ++index) {
    slope += breakpoints[index].second;
    if (std::abs(slope) > 1e-13 * total) continue;
    iterate.weights.back() += std::midpoint(breakpoints[index].first, breakpoints[index + 1].first);
    monitor.evaluate(iterate);
    return;
  }
}

/// Shows the monitor two equal rows of opposite classes, if there are any. That is the usual reason
/// why wide data is not separable, and iterations would be slow to prove it.
void check_conflicting_rows(const LinearProblem& problem, GapMonitor& monitor) {
  const Design& design = *problem.design;
  Iterate conflict = {std::vector<double>(design.columns()), std::vector<double>(problem.rows())};
  std::vector<double> probe(design.columns());
  for (std::size_t column = 0; column < probe.size(); ++column)
    probe[column] = std::sin(column + 1);
  std::vector<double> keys(problem.rows());
  design.multiply(design.all_rows(), probe, keys);
  auto order = first_rows(problem.rows());
  std::ranges::sort(order, {}, [&](std::size_t row) { return keys[row]; });
  const auto first = std::ranges::adjacent_find(order, [&](std::size_t left, std::size_t right) {
    return keys[left] == keys[right] && problem.targets[left] != problem.targets[right];
  });
  if (first == order.end()) return;
  for (const std::size_t row : {first[0], first[1]})
    conflict.coefficients[row] = problem.targets[row];
  monitor.evaluate(conflict);
}

/// What centring has taken out of the intercept.
long double intercept_shift(const LinearProblem& problem, std::span<const double> weights) {
  long double shift = problem.offset;
  const auto centre = problem.design->centre();
  for (std::size_t column = 0; column < centre.size(); ++column)
    shift -= static_cast<long double>(weights[column]) * centre[column];
  return shift;
}

double plain_intercept(const LinearProblem& problem, std::span<const double> weights) {
  return static_cast<double>(intercept_shift(problem, weights) +
                             (problem.design->intercept().constant * weights.back()));
}

/// Far from the origin the intercept is large and rounds coarsely, which a huge C can feel.
/// The objective must be that of the model which the caller gets.
void account_for_rounding(const LinearProblem& problem, GapMonitor& monitor) {
  const auto& weights = monitor.best().weights;
  const auto rounded =
      static_cast<double>(plain_intercept(problem, weights) - intercept_shift(problem, weights));
  const double total_cost = problem.typical_cost() * problem.rows();
  if (total_cost * std::abs(rounded - weights.back()) <= 1e-9 * monitor.objective()) return;
  Iterate iterate = monitor.best();
  iterate.weights.back() = rounded;
  monitor.replace_best(iterate);
}

FitReport write_report(const LinearProblem& problem, const GapMonitor& monitor, double tolerance) {
  const Design& design = *problem.design;
  const std::span<const double> weights = monitor.best().weights;
  FitReport report = {.objective = monitor.objective(),
                      .dual_objective = std::min(monitor.bound(), monitor.objective()),
                      .converged = monitor.has_converged(),
                      .iterations = monitor.steps()};
  if (!problem.has_margin && problem.shape != Shape::logistic)
    return monitor.unclipped().applied_to(report);
  const auto slopes = weights.first(design.centre().size());
  report.margin = 1 / std::sqrt(inner_product(slopes, slopes));
  std::vector<double> values(problem.rows());
  design.multiply(design.all_rows(), weights, values);
  // A gap of `tolerance` leaves the rows of the margin further from it than that.
  const double reach = monitor.polishes() ? tolerance : 10 * tolerance;
  for (std::size_t row = 0; row < values.size(); ++row) {
    report.counts.add(problem.above[row] > 0 ? values[row] : -values[row], std::min(reach, 0.1));
  }
  return report;
}

}  // namespace

LinearSolver::LinearSolver(const Design& design) {
  // Newton's method starts with a product of every row with itself and a factorisation.
  const double cells = design.typical_cells();
  const double passes =
      (cells / 8) + (std::pow(design.columns(), 3) / (30 * cells * design.rows()));
  if (design.columns() <= 128 || (NewtonSystem::is_direct(design) && passes < 20)) return;
  squared_norms_ = design.squared_norms();
}

LinearSolution LinearSolver::solve(const LinearProblem& problem, const LinearSettings& settings,
                                   std::span<const double> start) const {
  const Design& design = *problem.design;
  GapMonitor monitor(problem, settings);
  Iterate iterate = monitor.best();
  if (problem.shape == Shape::hard_margin) check_conflicting_rows(problem, monitor);
  monitor.evaluate(iterate);
  bool is_near = false;
  if (!start.empty()) {
    const double cold_objective = monitor.objective();
    Iterate warm = {{start.begin(), start.end()}, iterate.coefficients};
    monitor.evaluate(warm);
    is_near = monitor.objective() < cold_objective;
    if (is_near) iterate = std::move(warm);
    if (is_near && (problem.shape == Shape::squared || problem.shape == Shape::logistic)) {
      std::vector<double> curvatures(problem.rows());
      SmoothLoss{&problem}.differentiate(monitor.residuals(), iterate.coefficients, curvatures);
    }
    monitor.evaluate(iterate);
  }

  if (gram_.products != nullptr && !monitor.is_over()) {
    run_smo(problem, gram_, iterate, monitor);
    is_near = true;
  }
  const bool suits_newton = problem.shape == Shape::logistic ||
                            (problem.shape == Shape::squared && has_many_short_rows(design));
  const bool descends = !squared_norms_.empty() && !problem.has_l1_penalty && !suits_newton &&
                        !(is_near && NewtonSystem::is_direct(design));
  if (descends && !monitor.is_over()) {
    run_coordinate_descent(problem, settings, squared_norms_, iterate, monitor);
    is_near = true;
  }
  if (!monitor.is_over()) {
    if (problem.has_l1_penalty) {
      run_orthant_newton(problem, settings, iterate, monitor);
    } else {
      run_newton(problem, settings, is_near, iterate, monitor);
    }
  }
  if (problem.shape == Shape::hinge && design.intercept().is_free && monitor.polishes()) {
    centre_intercept(problem, monitor);
  }

  if (design.intercept().is_free && !problem.has_margin) account_for_rounding(problem, monitor);

  const Stop stop =
      monitor.has_converged() ? Stop::converged : monitor.limit().value_or(Stop::precision);
  // If the digits run out before any model separates the rows, they touch as far as doubles tell.
  const bool never_separated =
      problem.shape == Shape::hard_margin && std::isinf(monitor.objective());
  return {.best = monitor.best(),
          .intercept = plain_intercept(problem, monitor.best().weights),
          .report = write_report(problem, monitor, settings.tolerance),
          .stop = stop,
          .is_infeasible = monitor.is_infeasible() || (never_separated && stop == Stop::precision),
          .reaches_clipped_target = monitor.unclipped().reached > 0};
}

}  // namespace hingewood::linear
