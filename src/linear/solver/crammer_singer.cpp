// Dual coordinate ascent, a row at a time (Keerthi et al., 2008). Row i's variables are
// C_i (e_y - p_i) with p_i in the simplex, and w_k is their sum times the rows. A free intercept
// adds the constraint that each class's variables sum to zero, which the method of multipliers
// meets.

#include "linear/solver/crammer_singer.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "core/random.hpp"
#include "core/shuffle.hpp"

namespace hingewood::linear {
namespace {

/// Replaces a point by the nearest one in the simplex (Held, Wolfe and Crowder, 1974).
void project(std::span<double> point, std::vector<double>& room) {
  room.assign(point.begin(), point.end());
  const double top = std::ranges::max(point);
  std::erase_if(room, [&](double value) { return value <= top - 1 && value != top; });
  std::ranges::sort(room, std::greater());
  double sum = 0;
  double level = 0;
  for (std::size_t count = 0; count < room.size() && (count == 0 || room[count] - top > level);
       ++count) {
    sum += room[count] - top;
    level = (sum - 1) / static_cast<double>(count + 1);
  }
  for (double& value : point) value = std::max(value - top - level, 0.0);
}

/// Lowers flows between the classes until each sends as much as it gets, by taking away paths from
/// a class with a surplus to one with a deficit. `flows` is a square.
void balance(std::vector<double>& flows, std::size_t count) {
  std::vector<double> surpluses(count);
  for (std::size_t edge = 0; edge < flows.size(); ++edge) {
    surpluses[edge / count] += flows[edge];
    surpluses[edge % count] -= flows[edge];
  }
  for (std::size_t source = 0; source < count;) {
    std::vector<std::size_t> parents(count, count);
    std::vector<std::size_t> queue = {source};
    std::size_t next = 0;
    parents[source] = source;
    for (; surpluses[source] > 0 && next < queue.size() && surpluses[queue[next]] >= 0; ++next) {
      for (std::size_t to = 0; to < count; ++to) {
        if (parents[to] < count || flows[(queue[next] * count) + to] <= 0) continue;
        parents[to] = queue[next];
        queue.push_back(to);
      }
    }
    if (surpluses[source] <= 0 || next == queue.size()) {  // What is left is rounding.
      ++source;
      continue;
    }
    const std::size_t sink = queue[next];
    double amount = std::min(surpluses[source], -surpluses[sink]);
    for (std::size_t to = sink; to != source; to = parents[to])
      amount = std::min(amount, flows[(parents[to] * count) + to]);
    for (std::size_t to = sink; to != source; to = parents[to])
      flows[(parents[to] * count) + to] -= amount;
    surpluses[source] -= amount;
    surpluses[sink] += amount;
  }
}

class JointSolver {
 public:
  explicit JointSolver(const JointProblem& problem)
      : problem_(problem),
        design_(*problem.design),
        count_(problem.class_count),
        width_(design_.columns()),
        squares_(design_.squared_norms()),
        shares_(design_.rows() * count_),
        weights_(count_ * width_),
        sums_(count_),
        multipliers_(count_),
        point_(count_) {
    const Intercept& intercept = design_.intercept();
    const double typical =
        std::reduce(squares_.begin(), squares_.end()) / static_cast<double>(squares_.size());
    stiffness_ =
        intercept.is_free ? std::max(typical / 10, 1e-6) : intercept.constant * intercept.constant;
    for (std::size_t row = 0; row < design_.rows(); ++row) shares_of(row)[problem.classes[row]] = 1;
  }

  /// Optimises one row's variables, and returns how much they could have gained at first order.
  double step(std::size_t row) {
    const auto shares = shares_of(row);
    const double cost = problem_.costs[row];
    const double slack =
        find_losses(row) - std::inner_product(shares.begin(), shares.end(), point_.begin(), 0.0);
    if (slack <= 0) return 0;
    const double curvature = std::max(cost * (squares_[row] + stiffness_), 1e-12);
    for (std::size_t label = 0; label < count_; ++label)
      point_[label] = shares[label] + (point_[label] / curvature);
    project(point_, room_);
    for (std::size_t label = 0; label < count_; ++label) {
      const double change = cost * (std::exchange(shares[label], point_[label]) - point_[label]);
      if (change == 0) continue;
      add_row(row, change, weights_, label);
      sums_[label] += change;
    }
    return cost * slack;
  }

  void move_multipliers() {
    for (std::size_t label = 0; label < count_ && design_.intercept().is_free; ++label)
      multipliers_[label] = intercept(label);
  }

  /// The model as it stands, with its objective and a lower bound.
  [[nodiscard]] LinearSvm model(double tolerance) {
    LinearSvm svm = {{}, {}, std::vector<FitReport>(count_)};
    double objective = penalty(weights_, sums_);
    for (std::size_t row = 0; row < design_.rows(); ++row) {
      const auto own = static_cast<std::size_t>(problem_.classes[row]);
      objective += problem_.costs[row] * find_losses(row);
      point_[own] = -std::numeric_limits<double>::infinity();
      svm.reports[own].counts.add(1 - std::ranges::max(point_), std::sqrt(tolerance));
    }
    const double bound = std::min(dual_objective(), objective);
    for (std::size_t label = 0; label < count_; ++label) {
      const auto own = std::span(weights_).subspan(label * width_, width_ - 1);
      svm.weights.insert(svm.weights.end(), own.begin(), own.end());
      svm.intercepts.push_back(intercept(label) - std::inner_product(own.begin(), own.end(),
                                                                     design_.centre().begin(),
                                                                     0.0));
      FitReport& report = svm.reports[label];
      report.objective = objective / static_cast<double>(count_);
      report.dual_objective = bound / static_cast<double>(count_);
      report.margin = 1 / std::sqrt(std::inner_product(own.begin(), own.end(), own.begin(), 0.0));
    }
    return svm;
  }

 private:
  std::span<double> shares_of(std::size_t row) {
    return std::span(shares_).subspan(row * count_, count_);
  }

  [[nodiscard]] double intercept(std::size_t label) const {
    return multipliers_[label] + (stiffness_ * sums_[label]);
  }

  /// The intercepts are kept apart, so the design's last column has no weight.
  void add_row(std::size_t row, double scale, std::span<double> weights, std::size_t label) const {
    design_.add_row(row, scale, weights.subspan(label * width_, width_));
    weights[((label + 1) * width_) - 1] = 0;
  }

  /// Writes each class's term of the row's loss to `point_`, and returns the highest.
  double find_losses(std::size_t row) {
    for (std::size_t label = 0; label < count_; ++label)
      point_[label] =
          design_.dot(row, std::span(weights_).subspan(label * width_, width_)) + intercept(label);
    const double own = point_[problem_.classes[row]];
    for (double& value : point_) value += 1 - own;
    point_[problem_.classes[row]] = 0;
    return std::ranges::max(point_);
  }

  [[nodiscard]] double penalty(std::span<const double> weights,
                               std::span<const double> sums) const {
    const double of_intercepts = design_.intercept().is_free ? 0 : stiffness_;
    return (std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0) +
            (of_intercepts * std::inner_product(sums.begin(), sums.end(), sums.begin(), 0.0))) /
           2;
  }

  /// At the nearby variables that meet the constraints exactly, so that it is a true bound.
  double dual_objective() {
    std::vector<double> flows(count_ * count_);
    const auto for_each_flow = [&](const auto& visit) {
      for (std::size_t row = 0; row < design_.rows(); ++row) {
        const auto own = static_cast<std::size_t>(problem_.classes[row]);
        for (std::size_t label = 0; label < count_; ++label) {
          const double flow = problem_.costs[row] * shares_of(row)[label];
          if (label != own && flow > 0) visit(row, own, label, flow);
        }
      }
    };
    for_each_flow([&](std::size_t, std::size_t from, std::size_t to, double flow) {
      flows[(from * count_) + to] += flow;
    });
    std::vector<double> kept = flows;
    if (design_.intercept().is_free) balance(kept, count_);
    std::vector<double> weights(weights_.size());
    std::vector<double> sums(count_);
    for_each_flow([&](std::size_t row, std::size_t from, std::size_t to, double flow) {
      flow *= kept[(from * count_) + to] / flows[(from * count_) + to];
      add_row(row, flow, weights, from);
      add_row(row, -flow, weights, to);
      sums[from] += flow;
      sums[to] -= flow;
    });
    return std::reduce(kept.begin(), kept.end()) - penalty(weights, sums);
  }

  JointProblem problem_;
  const Design& design_;
  std::size_t count_;
  std::size_t width_;
  std::vector<double> squares_;
  std::vector<double> shares_;   ///< p, row after row.
  std::vector<double> weights_;  ///< Class after class.
  std::vector<double> sums_;     ///< Of each class's variables.
  std::vector<double> multipliers_;
  double stiffness_ = 0;  ///< The square of the intercept's column, or the penalty on `sums_`.
  std::vector<double> point_;
  std::vector<double> room_;
};

}  // namespace

JointSolution solve_crammer_singer(const JointProblem& problem, const LinearSettings& settings) {
  const std::size_t rows = problem.design->rows();
  JointSolver solver(problem);
  Random random(settings.seed);
  JointSolution best;
  double bound = 0;
  for (std::int64_t iteration = 1;; ++iteration) {
    // Shrinking: after a pass over all the rows, only those that moved are visited, for as many
    // steps as ten passes have.
    std::vector<std::size_t> active = first_rows(rows);
    for (std::size_t steps = 0; !active.empty() && steps < 10 * std::max<std::size_t>(rows, 200);) {
      shuffle(active, random);
      std::erase_if(active, [&](std::size_t row) {
        if (++steps % 256 == 0) settings.context->throw_if_cancelled();
        return solver.step(row) == 0;
      });
      solver.move_multipliers();
      if (settings.deadline->has_passed()) break;
    }
    LinearSvm svm = solver.model(settings.tolerance);
    bound = std::max(bound, svm.reports[0].dual_objective);
    if (iteration == 1 || svm.reports[0].objective < best.svm.reports[0].objective)
      best.svm = std::move(svm);
    const double objective = best.svm.reports[0].objective;
    const bool converged = objective - bound <= settings.tolerance * objective;
    for (FitReport& report : best.svm.reports) {
      report.dual_objective = std::min(bound, objective);
      report.converged = converged;
      report.iterations = iteration;
    }
    if (converged) return best;
    if (iteration >= settings.step_limit || settings.deadline->has_passed()) {
      best.stop = iteration >= settings.step_limit ? Stop::step_limit : Stop::time_limit;
      return best;
    }
    settings.on_progress(
        std::clamp(std::log(1 - (bound / objective)) / std::log(settings.tolerance), 0.0, 1.0));
  }
}

}  // namespace hingewood::linear
