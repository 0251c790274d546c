#include "svm/solver/rounding.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <limits>
#include <utility>

#include "core/parallel.hpp"

namespace hingewood::svm {

template <class Real>
double estimated_noise(const DualProblem& problem, const DualPoint& point,
                       const KernelSource<Real>& kernel) {
  double longest = 0;
  double sum = 0;
  double squares = 0;
  double largest_target = 0;
  for (const std::size_t index : point.support()) {
    const double length = kernel.length(problem.rows[index]);
    const double size = std::abs(point.variables[index].value) * length;
    longest = std::max(longest, length);
    sum += size;
    squares += size * size;
    largest_target = std::max(largest_target, std::abs(problem.targets[index]));
  }
  // The errors of the values are independent. Those of adding them up grow with the running sum,
  // which is a double whatever the values are.
  return (std::numeric_limits<Real>::epsilon() * longest * kernel.roundings() *
          std::sqrt(squares)) +
         (std::numeric_limits<double>::epsilon() * ((longest * sum / 4) + (2 * largest_target)));
}

template double estimated_noise(const DualProblem&, const DualPoint&, const KernelSource<float>&);
template double estimated_noise(const DualProblem&, const DualPoint&, const KernelSource<double>&);

double repetition_factor(const DualProblem& problem, const DualPoint& point,
                         const TrainingKernel& kernel) {
  // Equal norms stand for equal rows, because they are cheap to compare.
  std::vector<std::pair<double, double>> terms;
  for (const std::size_t index : point.support()) {
    terms.emplace_back(kernel.single()->rows().norm(problem.rows[index]),
                       point.variables[index].value);
  }
  std::ranges::sort(terms);
  double apart = 0;
  double merged = 0;
  double sum = 0;
  for (std::size_t place = 0; place < terms.size(); ++place) {
    const auto [norm, value] = terms[place];
    apart += value * value;
    sum += value;
    if (place + 1 < terms.size() && terms[place + 1].first == norm) continue;
    merged += sum * sum;
    sum = 0;
  }
  return merged > apart && apart > 0 ? std::sqrt(merged / apart) : 1;
}

double measured_noise(const DualProblem& problem, const DualPoint& point,
                      const TrainingKernel& kernel, RowList indices) {
  // Rows from all over, and of those that decide the model the furthest from the centre.
  constexpr std::size_t half_sample = 16;
  auto sample = spread_sample(indices, half_sample);
  std::vector<std::size_t> free;
  std::ranges::copy_if(indices, std::back_inserter(free), [&](std::size_t index) {
    return point.variables[index].is_free(problem.epsilon);
  });
  if (free.empty()) free.assign(indices.begin(), indices.end());
  const auto furthest_end = free.begin() + std::min<std::ptrdiff_t>(half_sample, std::ssize(free));
  std::ranges::partial_sort(free, furthest_end, std::greater(), [&](std::size_t index) {
    return kernel.single()->rows().norm(problem.rows[index]);
  });
  sample.insert(sample.end(), free.begin(), furthest_end);

  auto listed = point.support();
  const auto weights = point.values(listed);
  listed.insert(listed.begin(), sample.begin(), sample.end());
  const auto rows = first_rows(listed.size());
  // The sample makes the columns, because those are packed and it is the smaller side.
  constexpr std::size_t stride = round_up(2 * half_sample, simd::row_alignment);
  Buffer<double> values(weights.size() * stride);
  kernel.in_double(gather(problem.rows, listed))
      ->block(RowList(rows).subspan(sample.size()), RowList(rows).first(sample.size()),
              values.data(), stride);
  std::vector<double> sums(sample.size());
  for (std::size_t term = 0; term < weights.size(); ++term) {
    for (std::size_t member = 0; member < sums.size(); ++member)
      sums[member] += weights[term] * values[(term * stride) + member];
  }
  double error = 0;
  for (std::size_t member = 0; member < sample.size(); ++member) {
    const std::size_t index = sample[member];
    error =
        std::max(error, std::abs(problem.targets[index] - sums[member] - point.gradient[index]));
  }
  return error;
}

}  // namespace hingewood::svm
