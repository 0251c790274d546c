#include "linear/problem.hpp"

namespace hingewood {

void centre_targets(LinearProblem& problem) {
  std::vector<double> sorted = problem.targets;
  const auto middle = sorted.begin() + static_cast<std::ptrdiff_t>(sorted.size() / 2);
  std::ranges::nth_element(sorted, middle);
  const auto [lowest, highest] = std::ranges::minmax(sorted);
  const double centre =
      highest - lowest <= 2 * problem.epsilon ? std::midpoint(lowest, highest) : *middle;
  for (double& target : problem.targets) target -= centre;
  problem.offset = centre;
}

}  // namespace hingewood
