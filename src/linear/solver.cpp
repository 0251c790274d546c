#include "linear/solver.hpp"

#include "linear/methods.hpp"
#include "linear/newton_system.hpp"
#include "linear/smooth_loss.hpp"

namespace hingewood {
namespace {

/// A hinge's best intercept may be a whole interval. Its middle is an answer that does not depend
/// on the solver's path.
void centre_intercept(const LinearProblem& problem, Referee& referee) {
  Iterate iterate = referee.best();
  referee.judge(iterate);
  std::vector<std::pair<double, double>> kinks;
  double total = 0;
  for (std::size_t row = 0; row < problem.rows(); ++row) {
    const double residual = referee.residuals()[row];
    if (problem.above[row] > 0) kinks.emplace_back(residual - problem.epsilon, problem.above[row]);
    if (problem.below[row] > 0) kinks.emplace_back(residual + problem.epsilon, problem.below[row]);
    total += problem.above[row];
  }
  std::ranges::sort(kinks);
  double slope = -total;
  for (std::size_t index = 0; index + 1 < kinks.size(); ++index) {
    slope += kinks[index].second;
    if (std::abs(slope) > 1e-13 * total) continue;
    iterate.weights.back() += std::midpoint(kinks[index].first, kinks[index + 1].first);
    referee.judge(iterate);
    return;
  }
}

/// Shows the referee two equal rows of opposite classes, if there are any. That is the usual reason
/// why wide data is not separable, and iterations would be slow to prove it.
void look_for_twins(const LinearProblem& problem, Referee& referee) {
  const Design& design = *problem.design;
  Iterate twins = {std::vector<double>(design.columns()), std::vector<double>(problem.rows())};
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
  for (const std::size_t row : {first[0], first[1]}) twins.coefficients[row] = problem.targets[row];
  referee.judge(twins);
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
void charge_for_rounding(const LinearProblem& problem, Referee& referee) {
  const auto& weights = referee.best().weights;
  const auto rounded =
      static_cast<double>(plain_intercept(problem, weights) - intercept_shift(problem, weights));
  const double total_cost = problem.typical_cost() * problem.rows();
  if (total_cost * std::abs(rounded - weights.back()) <= 1e-9 * referee.objective()) return;
  Iterate iterate = referee.best();
  iterate.weights.back() = rounded;
  referee.impose(iterate);
}

FitReport write_report(const LinearProblem& problem, const Referee& referee, double tolerance) {
  const Design& design = *problem.design;
  const std::span<const double> weights = referee.best().weights;
  FitReport report = {.objective = referee.objective(),
                      .dual_objective = std::min(referee.bound(), referee.objective()),
                      .converged = referee.has_converged(),
                      .iterations = referee.steps()};
  if (!problem.has_margin && problem.shape != Shape::logistic)
    return referee.unclipped().applied_to(report);
  const auto slopes = weights.first(design.centre().size());
  report.margin = 1 / std::sqrt(inner_product(slopes, slopes));
  std::vector<double> values(problem.rows());
  design.multiply(design.all_rows(), weights, values);
  // A gap of `tolerance` leaves the rows of the margin further from it than that.
  const double reach = referee.polishes() ? tolerance : 10 * tolerance;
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
  Referee referee(problem, settings);
  Iterate iterate = referee.best();
  if (problem.shape == Shape::wall) look_for_twins(problem, referee);
  referee.judge(iterate);
  bool is_near = false;
  if (!start.empty()) {
    const double cold_objective = referee.objective();
    Iterate warm = {{start.begin(), start.end()}, iterate.coefficients};
    referee.judge(warm);
    is_near = referee.objective() < cold_objective;
    if (is_near) iterate = std::move(warm);
    if (is_near && (problem.shape == Shape::squared || problem.shape == Shape::logistic)) {
      std::vector<double> curvatures(problem.rows());
      SmoothLoss{&problem}.differentiate(referee.residuals(), iterate.coefficients, curvatures);
    }
    referee.judge(iterate);
  }

  const bool descends = !squared_norms_.empty() && !problem.has_l1_penalty &&
                        problem.shape != Shape::logistic &&
                        !(is_near && NewtonSystem::is_direct(design));
  if (descends && !referee.is_over()) {
    run_coordinate_descent(problem, settings, squared_norms_, iterate, referee);
    is_near = true;
  }
  if (!referee.is_over()) {
    if (problem.has_l1_penalty) {
      run_orthant_newton(problem, settings, iterate, referee);
    } else {
      run_newton(problem, settings, is_near, iterate, referee);
    }
  }
  if (problem.shape == Shape::hinge && design.intercept().is_free && referee.polishes()) {
    centre_intercept(problem, referee);
  }

  if (design.intercept().is_free && !problem.has_margin) charge_for_rounding(problem, referee);

  const Stop stop =
      referee.has_converged() ? Stop::converged : referee.limit().value_or(Stop::precision);
  // If the digits run out before any model separates the rows, they touch as far as doubles tell.
  const bool never_separated = problem.shape == Shape::wall && std::isinf(referee.objective());
  return {.best = referee.best(),
          .intercept = plain_intercept(problem, referee.best().weights),
          .report = write_report(problem, referee, settings.tolerance),
          .stop = stop,
          .is_infeasible = referee.is_infeasible() || (never_separated && stop == Stop::precision),
          .reaches_clipped_target = referee.unclipped().reached > 0};
}

}  // namespace hingewood
