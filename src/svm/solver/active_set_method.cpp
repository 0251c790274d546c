#include "svm/solver/active_set_method.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <vector>

#include "simd/kernel_tiles.hpp"
#include "svm/solver/dual_problem.hpp"
#include "svm/solver/growing_cholesky.hpp"

namespace hingewood::svm {
namespace {

using PerGroup = std::array<double, 2>;

constexpr double machine_epsilon = std::numeric_limits<double>::epsilon();

double dot(const std::vector<double>& left, const std::vector<double>& right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

/// A direction that keeps each group's sum.
struct Move {
  std::vector<std::size_t> places;
  std::vector<double> rates;
};

/// The basis is a set of free variables along which the objective is strictly concave, and at whose
/// optimum the method stays. A pivot moves one violator, with the basis following, until it is
/// optimal too and joins the basis, or something reaches a bound and leaves.
///
/// The factor is of the kernel plus a constant within each group. That changes nothing along a
/// move, and makes the matrix definite exactly where the objective is strictly concave.
class ActiveSetMethod {
 public:
  explicit ActiveSetMethod(const simd::Subproblem<double>& problem)
      : problem_(problem),
        gradient_(problem.gradient, problem.gradient + problem.size),
        in_basis_(problem.size),
        factor_(problem.size) {
    for (std::size_t place = 0; place < problem.size; ++place) {
      constant_ = std::max(constant_, std::abs(row(place)[place]));
    }
    if (constant_ == 0) constant_ = 1;
  }

  std::int64_t run(FunctionRef<bool(double)> may_go_on) {
    std::int64_t pivots = 0;
    bool may_correct = true;
    for (; pivots < problem_.step_limit; ++pivots) {
      const std::size_t work = (basis_.size() + 16) * (problem_.size + (4 * basis_.size()));
      if (!may_go_on(static_cast<double>(work))) break;
      const Pricing found = price();
      const bool corrects =
          may_correct && found.spread > std::max(problem_.tolerance, found.violation / 8);
      if (!corrects && found.violation <= problem_.tolerance) break;
      may_correct = !corrects;
      if (corrects) {
        take(correcting_move(found.multipliers));
      } else if (!take(found.partner ? Move{{found.place, *found.partner}, {1, -1}}
                                     : entering_move(found.place, found.direction))) {
        break;
      }
    }
    return pivots;
  }

 private:
  struct Pricing {
    PerGroup multipliers = {};  ///< The mean slope of each group's basis.
    double spread = 0;          ///< How far rounding has taken the basis from those.
    double violation = 0;
    std::size_t place = 0;
    double direction = 1;
    std::optional<std::size_t> partner;  ///< In a group with no basis to follow the violator.
  };

  [[nodiscard]] const double* row(std::size_t place) const {
    return problem_.block + (place * problem_.stride);
  }
  [[nodiscard]] std::size_t group(std::size_t place) const {
    return place < problem_.group_split ? 0 : 1;
  }

  /// The objective's derivative in the variable, on the side that `direction` moves to.
  [[nodiscard]] double slope(std::size_t place, double direction) const {
    const Variable& variable = problem_.variables[place];
    return gradient_[place] + (direction > 0 ? variable.rise_offset(problem_.epsilon, infinity)
                                             : variable.fall_offset(problem_.epsilon, infinity));
  }

  [[nodiscard]] Pricing price() const {
    Pricing found;
    PerGroup counts = {};
    for (const std::size_t place : basis_) counts[group(place)] += 1;
    for (const std::size_t place : basis_)
      found.multipliers[group(place)] += slope(place, 1) / counts[group(place)];
    for (const std::size_t place : basis_) {
      found.spread =
          std::max(found.spread, std::abs(slope(place, 1) - found.multipliers[group(place)]));
    }
    const auto offer = [&](double violation, std::size_t place, double direction,
                           std::optional<std::size_t> partner) {
      if (violation > found.violation)
        found = {found.multipliers, found.spread, violation, place, direction, partner};
    };
    for (const std::size_t each : {0, 1}) {
      double top = -infinity;
      double bottom = infinity;
      std::size_t riser = 0;
      std::size_t faller = 0;
      for (std::size_t place = 0; place < problem_.size; ++place) {
        if (group(place) != each || in_basis_[place]) continue;
        if (slope(place, 1) > top) top = slope(riser = place, 1);
        if (slope(place, -1) < bottom) bottom = slope(faller = place, -1);
      }
      if (counts[each] == 0) {
        offer(top - bottom, riser, 1, faller);
      } else {
        offer(top - found.multipliers[each], riser, 1, std::nullopt);
        offer(found.multipliers[each] - bottom, faller, -1, std::nullopt);
      }
    }
    return found;
  }

  [[nodiscard]] std::vector<double> basis_entries(std::size_t place) const {
    std::vector<double> entries(basis_.size());
    std::ranges::transform(basis_, entries.begin(), [&](std::size_t other) {
      return row(place)[other] + (group(other) == group(place) ? constant_ : 0);
    });
    return entries;
  }

  /// The rates x of the basis for which (matrix) x - `wanted` is constant within each group, and
  /// each group's x add up to its entry in `sums`.
  [[nodiscard]] Move basis_move(std::vector<double> wanted, PerGroup sums) const {
    std::array<std::vector<double>, 2> members;
    members.fill(std::vector<double>(basis_.size()));
    PerGroup counts = {};
    for (std::size_t index = 0; index < basis_.size(); ++index) {
      members[group(basis_[index])][index] = 1;
      counts[group(basis_[index])] += 1;
    }
    factor_.solve_lower(wanted);
    PerGroup excess = {};
    PerGroup lengths = {1, 1};
    for (const std::size_t each : {0, 1}) {
      if (counts[each] == 0) continue;
      factor_.solve_lower(members[each]);
      excess[each] = dot(members[each], wanted) - sums[each];
      lengths[each] = dot(members[each], members[each]);
    }
    const double overlap = dot(members[0], members[1]);
    const double second = (excess[1] - (overlap / lengths[0] * excess[0])) /
                          (lengths[1] - (overlap / lengths[0] * overlap));
    const double first = (excess[0] - (overlap * second)) / lengths[0];
    for (std::size_t index = 0; index < wanted.size(); ++index) {
      wanted[index] -= (first * members[0][index]) + (second * members[1][index]);
    }
    factor_.solve_upper(wanted);
    // An ill-conditioned factor may spoil the direction, but must not spoil the sums.
    for (std::size_t index = 0; index < wanted.size(); ++index)
      sums[group(basis_[index])] -= wanted[index];
    for (std::size_t index = 0; index < wanted.size(); ++index) {
      wanted[index] += sums[group(basis_[index])] / counts[group(basis_[index])];
    }
    return {basis_, std::move(wanted)};
  }

  [[nodiscard]] Move entering_move(std::size_t place, double direction) const {
    std::vector<double> wanted = basis_entries(place);
    for (double& entry : wanted) entry *= -direction;
    PerGroup sums = {};
    sums[group(place)] = -direction;
    Move move = basis_move(std::move(wanted), sums);
    move.places.push_back(place);
    move.rates.push_back(direction);
    return move;
  }

  [[nodiscard]] Move correcting_move(const PerGroup& multipliers) const {
    std::vector<double> wanted(basis_.size());
    std::ranges::transform(basis_, wanted.begin(), [&](std::size_t place) {
      return slope(place, 1) - multipliers[group(place)];
    });
    return basis_move(std::move(wanted), {});
  }

  /// Goes to the best point along the move. False if the objective does not rise along it.
  bool take(const Move& move) {
    const std::size_t count = move.places.size();
    std::vector<const double*> rows(count);
    std::ranges::transform(move.places, rows.begin(),
                           [&](std::size_t place) { return row(place); });
    std::vector<double> change(problem_.stride);
    simd::tile_kernels<double>().stored_sums(rows, move.rates.data(), 1, 0, problem_.stride,
                                             change.data());

    double rise = 0;
    double curvature = 0;
    double step = infinity;
    std::vector<double> stops(count);
    for (std::size_t index = 0; index < count; ++index) {
      const double rate = move.rates[index];
      if (rate == 0) continue;
      const Variable& variable = problem_.variables[move.places[index]];
      rise += rate * slope(move.places[index], rate);
      curvature += rate * change[move.places[index]];
      stops[index] =
          rate > 0 ? variable.rise_stop(problem_.epsilon) : variable.fall_stop(problem_.epsilon);
      step = std::min(step, (stops[index] - variable.value) / rate);
    }
    if (!(rise > 0)) return false;
    step = std::min(step, rise / std::max(curvature, machine_epsilon * constant_ *
                                                         dot(move.rates, move.rates)));

    for (std::size_t place = 0; place < problem_.size; ++place)
      gradient_[place] -= step * change[place];
    for (std::size_t index = 0; index < count; ++index) {
      if (move.rates[index] == 0) continue;
      double& value = problem_.variables[move.places[index]].value;
      const bool arrives = step >= (1 - 1e-14) * (stops[index] - value) / move.rates[index];
      value = arrives ? stops[index] : value + (step * move.rates[index]);
    }
    update_basis(move.places);
    return true;
  }

  void update_basis(const std::vector<std::size_t>& moved) {
    for (std::size_t index = basis_.size(); index-- > 0;) {
      if (problem_.variables[basis_[index]].is_free(problem_.epsilon)) continue;
      factor_.remove(index);
      in_basis_[basis_[index]] = false;
      basis_.erase(basis_.begin() + static_cast<std::ptrdiff_t>(index));
    }
    for (const std::size_t place : moved) {
      if (in_basis_[place] || !problem_.variables[place].is_free(problem_.epsilon)) continue;
      if (factor_.append(basis_entries(place), row(place)[place] + constant_,
                         16 * machine_epsilon * constant_)) {
        basis_.push_back(place);
        in_basis_[place] = true;
      }
    }
  }

  simd::Subproblem<double> problem_;
  std::vector<double> gradient_;
  std::vector<std::size_t> basis_;
  std::vector<bool> in_basis_;
  GrowingCholesky factor_;
  double constant_ = 0;
};

}  // namespace

std::int64_t run_active_set_method(const simd::Subproblem<double>& problem,
                                   FunctionRef<bool(double)> may_go_on) {
  return ActiveSetMethod(problem).run(may_go_on);
}

}  // namespace hingewood::svm
