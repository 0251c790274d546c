#include "svm/solver/gradient_cache.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>

#include "svm/solver/rounding.hpp"

namespace hingewood::svm {
namespace {

/// How many times the error of a fresh sum an inherited one may have.
constexpr double most_noise = 4;

double largest_bound(const DualPoint& point) {
  double largest = 0;
  for (const Variable& variable : point.variables)
    largest = std::max({largest, variable.upper, -variable.lower});
  return largest;
}

/// The variables that are not `factor` times what they were, beyond the rounding of that product.
std::vector<std::size_t> changed_variables(const DualPoint& point, std::span<const double> earlier,
                                           double factor) {
  std::vector<std::size_t> indices;
  for (std::size_t index = 0; index < earlier.size(); ++index) {
    const double value = point.variables[index].value;
    if (std::abs(value - (factor * earlier[index])) >
        2 * std::numeric_limits<double>::epsilon() * std::abs(value)) {
      indices.push_back(index);
    }
  }
  return indices;
}

}  // namespace

void GradientCache::keep(const DualProblem& problem, const DualPoint& point, double noise,
                         bool in_double) {
  values_.resize(problem.size());
  sums_.resize(problem.size());
  std::ranges::transform(point.variables, values_.begin(), &Variable::value);
  std::ranges::transform(problem.targets, point.gradient, sums_.begin(), std::minus());
  largest_bound_ = largest_bound(point);
  noise_ = std::hypot(noise_, noise);
  in_double_ = in_double;
}

template <class Real>
bool GradientCache::restore_gradient(const DualProblem& problem, DualPoint& point,
                                     const KernelSource<Real>& kernel) {
  const auto earlier = std::exchange(values_, {});
  const double earlier_noise = std::exchange(noise_, 0);
  if (earlier.size() != problem.size() || in_double_ != std::is_same_v<Real, double>) return false;

  double factor = largest_bound(point) / largest_bound_;
  if (!std::isfinite(factor)) return false;
  auto changed = changed_variables(point, earlier, factor);
  if (auto moved = changed_variables(point, earlier, 1); moved.size() <= changed.size()) {
    changed = std::move(moved);
    factor = 1;
  }
  const bool is_exact_enough =
      factor * earlier_noise <= most_noise * estimated_noise(problem, point, kernel);
  if (!is_exact_enough || changed.size() >= point.support().size()) return false;

  std::vector<double> changes(changed.size());
  std::ranges::transform(changed, changes.begin(), [&](std::size_t index) {
    return point.variables[index].value - (factor * earlier[index]);
  });
  for (double& sum : sums_) sum *= factor;
  kernel.add_sums(problem.rows, gather(problem.rows, changed), changes, sums_.data());
  point.gradient.resize(problem.size());
  std::ranges::transform(problem.targets, sums_, point.gradient.begin(), std::minus());
  noise_ = factor * earlier_noise;
  return true;
}

template bool GradientCache::restore_gradient(const DualProblem&, DualPoint&,
                                              const KernelSource<float>&);
template bool GradientCache::restore_gradient(const DualProblem&, DualPoint&,
                                              const KernelSource<double>&);

}  // namespace hingewood::svm
