#include "svm/solver/dual_solver.hpp"

#include <algorithm>
#include <cmath>

#include "svm/solver/decomposition.hpp"
#include "svm/solver/divide_and_conquer.hpp"
#include "svm/solver/gradient_cache.hpp"
#include "svm/solver/linear_start.hpp"
#include "svm/solver/rounding.hpp"

namespace hingewood::svm {
namespace {

/// Up to these counts of free variables, an exact finish costs little, or is worth its cost.
constexpr std::size_t few_free = 150;
constexpr std::size_t many_free = 1000;

/// The multiplications of the exact step that take as long as a step of SMO.
constexpr double smo_step_work = 4000;

class Solver {
 public:
  Solver(DualProblem problem, const TrainingKernel& kernel, const SolverSettings& settings)
      : problem_(std::move(problem)),
        kernel_(&kernel),
        settings_(&settings),
        known_(settings.gradient_cache),
        // What makes every fit end is far more than a well-posed problem takes.
        limit_(settings.step_limit >= 0 ? settings.step_limit
                                        : 20'000'000 + (2000 * std::ssize(problem_.rows))) {
    if (const auto start = linear_start(problem_, kernel, settings); !start.empty())
      problem_.start_near(start);
    solution_.point.variables = problem_.variables;
  }

  DualSolution solve() && {
    const bool may_suffice =
        !problem_.is_hard_margin() && !settings_->starts_in_double && settings_->tolerance >= 1e-6;
    const bool tries_single =
        kernel_->single_only() || (kernel_->single() != nullptr && may_suffice);
    if (!tries_single || !solve_in_single()) solve_in_double();
    if (known_ != nullptr)
      known_->keep(problem_, solution_.point, own_noise_, solution_.rounding.in_double);
    return std::move(solution_);
  }

 private:
  [[nodiscard]] bool is_cut_short() const {
    return solution_.stop == Stop::time_limit ||
           (solution_.stop == Stop::step_limit && solution_.steps >= limit_);
  }

  /// Only where double is ruled out, and not for nu-SVC, whose model a collapse sets to zero.
  [[nodiscard]] bool may_collapse_in_single() const {
    return kernel_->single_only() && problem_.form == Form::one_class;
  }

  /// SMO that takes longer than this has slowed down.
  [[nodiscard]] std::int64_t slow_smo_steps() const {
    return 100 + (20 * std::ssize(problem_.rows));
  }

  /// Along a path of C the free variables are nearly known, so the exact step has little to find.
  [[nodiscard]] std::int64_t first_turn() const {
    const bool is_near = known_ != nullptr && !problem_.starts_at_zero() &&
                         solution_.point.free_count(problem_.epsilon) <= many_free;
    return is_near ? 100 + std::ssize(problem_.rows) : slow_smo_steps();
  }

  template <class Real>
  void compute_gradient(const KernelSource<Real>& kernel) {
    DualPoint& point = solution_.point;
    const auto support = point.support();
    std::vector<double> sums(problem_.size());
    kernel.add_sums(problem_.rows, gather(problem_.rows, support), point.values(support),
                    sums.data());
    point.gradient.resize(problem_.size());
    std::ranges::transform(problem_.targets, sums, point.gradient.begin(), std::minus());
  }

  template <class Real>
  void begin(const KernelSource<Real>& kernel) {
    if (kernel_->function().kind == Kernel::rbf && solution_.steps == 0 &&
        suits_regions(problem_, kernel.cost(), *settings_)) {
      solution_.steps = start_from_regions(problem_, kernel, *settings_, solution_.point.variables);
    }
    if (known_ == nullptr || !known_->restore_gradient(problem_, solution_.point, kernel))
      compute_gradient(kernel);
  }

  /// A fit has converged only if its gap says so, whatever ended the rounds.
  void check_gap(const Rounding& rounding) {
    solution_.rounding = rounding;
    const Certificate& certificate = solution_.certificate =
        certify(problem_, solution_.point, rounding);
    if (is_cut_short()) return;
    const double tolerance = settings_->tolerance;
    solution_.collapsed =
        (rounding.in_double || may_collapse_in_single()) && certificate.vanishes(problem_);
    solution_.stop =
        certificate.proves(tolerance) || solution_.collapsed ? Stop::converged : Stop::precision;
  }

  /// Returns false if the solution has to be finished in double precision.
  bool solve_in_single() {
    const KernelSource<float>& single = kernel_->fastest_single();
    const bool may_switch = !kernel_->single_only();
    DualPoint& point = solution_.point;
    begin(single);
    Decomposition<float> rounds(problem_, point, single, *settings_, solution_.steps);
    const auto measure = [&] {
      return measured_noise(problem_, point, *kernel_, rounds.active_indices());
    };
    for (std::int64_t turn_steps = slow_smo_steps();; turn_steps *= 2) {
      solution_.stop = rounds.advance(std::min(solution_.steps + turn_steps, limit_));
      if (solution_.stop != Stop::step_limit || is_cut_short()) break;
      if (may_switch &&
          (point.free_count(problem_.epsilon) <= many_free || measure() > rounds.tolerance() / 2)) {
        return false;
      }
      if (may_collapse_in_single()) {
        rounds.reconstruct_gradient();
        if (certify(problem_, point, {.noise = measure()}).vanishes(problem_)) break;
      }
    }
    rounds.reconstruct_gradient();
    const double repetition = repetition_factor(problem_, point, *kernel_);
    const auto accepts = [&](double noise) {
      check_gap({.noise = noise, .in_double = false, .repetition = repetition});
      return is_cut_short() ||
             (solution_.stop == Stop::converged && noise <= rounds.tolerance() / 2);
    };
    // The estimate saves a measurement where it is too small to widen the gap.
    own_noise_ = estimated_noise(problem_, point, single);
    const double inherited = known_ == nullptr ? 0 : known_->inherited_noise();
    const double estimate = repetition * std::hypot(own_noise_, inherited);
    const Certificate& certificate = solution_.certificate;
    if (accepts(estimate) &&
        50 * certificate.uncertainty <= settings_->tolerance * std::abs(certificate.objective())) {
      return true;
    }
    return accepts(measure()) || !may_switch;
  }

  void solve_in_double() {
    const auto exact = kernel_->in_double(problem_.rows);
    problem_.rows = first_rows(problem_.size());
    DualPoint& point = solution_.point;
    begin(*exact);
    Decomposition<double> rounds(problem_, point, *exact, *settings_, solution_.steps);
    // The methods take turns that double in length. SMO sets free many variables that the exact
    // step has just fixed, so it waits for as long as that gains more.
    for (std::int64_t turn_steps = first_turn();; turn_steps *= 2) {
      double before = rounds.dual_objective();
      solution_.stop = rounds.advance(std::min(solution_.steps + turn_steps, limit_));
      if (solution_.stop != Stop::step_limit || is_cut_short()) break;
      const double smo_gain = std::max(rounds.dual_objective() - before, 0.0);
      double work = smo_step_work * static_cast<double>(turn_steps);
      for (int turn = 0; turn < 8; ++turn, work *= 2) {
        before = rounds.dual_objective();
        rounds.advance_exactly(limit_, work);
        if (rounds.dual_objective() - before <= smo_gain / 2) break;
      }
    }
    const bool is_hard = problem_.is_hard_margin();
    if (!is_cut_short() && point.free_count(problem_.epsilon) <= (is_hard ? many_free : few_free)) {
      rounds.advance_exactly(limit_, is_hard ? 1e11 : 1e8);
      solution_.stop = rounds.advance(std::min(solution_.steps + slow_smo_steps(), limit_));
    }
    rounds.reconstruct_gradient();

    own_noise_ = estimated_noise(problem_, point, *exact);
    const Rounding rounding = {.noise = own_noise_, .in_double = true};
    // Each round adds to the error, which matters only if one sum's worth nearly does.
    const Certificate drifted = certify(problem_, point, rounding);
    if (!drifted.has_no_slack && drifted.proves(settings_->tolerance) &&
        1e3 * drifted.uncertainty <= settings_->tolerance * std::abs(drifted.objective())) {
      check_gap(rounding);
      return;
    }
    refresh(*exact);
    check_gap(rounding);
    if (solution_.stop == Stop::precision && !is_hard) retry(*exact, rounding);
  }

  /// Clears the point of the rounding errors that the rounds have left in its sums and gradient.
  void refresh(const KernelSource<double>& kernel) {
    DualProblem balanced = problem_;
    balanced.start_near(solution_.point.values(first_rows(problem_.size())));
    solution_.point.variables = balanced.variables;
    compute_gradient(kernel);
  }

  /// Another exact step from a fresh gradient. A large C magnifies the noise of rows on the edge of
  /// a regressor's tube, so it aims at a tube that is narrower by that much.
  void retry(const KernelSource<double>& kernel, const Rounding& rounding) {
    DualProblem narrower = problem_;
    narrower.epsilon -= std::min(2 * rounding.noise, problem_.epsilon / 2);
    Decomposition<double>(narrower, solution_.point, kernel, *settings_, solution_.steps)
        .advance_exactly(limit_, 1e9);
    refresh(kernel);
    check_gap(rounding);
  }

  DualProblem problem_;
  const TrainingKernel* kernel_;
  const SolverSettings* settings_;
  GradientCache* known_;
  std::int64_t limit_;
  double own_noise_ = 0;  ///< An estimate for one sum at the solution.
  DualSolution solution_;
};

}  // namespace

DualSolution solve_dual(DualProblem problem, const TrainingKernel& kernel,
                        const SolverSettings& settings) {
  return Solver(std::move(problem), kernel, settings).solve();
}

}  // namespace hingewood::svm
