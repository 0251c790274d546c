#include "svm/solver/divide_and_conquer.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/parallel.hpp"
#include "svm/solver/decomposition.hpp"

namespace hingewood::svm {
namespace {

using Region = std::vector<std::size_t>;

constexpr std::size_t largest_region = 3000;

/// Weights that sum to zero and tell two clusters of a sample apart, by the sign of its first
/// principal component.
template <class Real>
std::vector<double> contrast(const KernelSource<Real>& kernel, RowList sample) {
  const std::size_t size = sample.size();
  const std::size_t stride = round_up(size, simd::row_alignment);
  Buffer<Real> block(size * stride);
  kernel.block(sample, sample, block.data(), stride);
  std::vector<double> weights(size);
  std::ranges::generate(weights, [sign = 1.0]() mutable { return sign = -sign; });
  const auto centre = [](std::vector<double>& values) {
    const double mean =
        std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
    for (double& value : values) value -= mean;
  };
  for (int pass = 0; pass < 10; ++pass) {
    std::vector<double> scores(size);
    for (std::size_t row = 0; row < size; ++row) {
      scores[row] = std::inner_product(weights.begin(), weights.end(), &block[row * stride], 0.0);
    }
    centre(scores);
    const double length =
        std::sqrt(std::inner_product(scores.begin(), scores.end(), scores.begin(), 0.0));
    if (!(length > 0)) break;
    std::ranges::transform(scores, weights.begin(), [&](double score) { return score / length; });
  }
  for (double& weight : weights) weight = weight > 0 ? 1 : -1;
  centre(weights);
  return weights;
}

template <class Real>
std::array<Region, 2> halve(const DualProblem& problem, const KernelSource<Real>& kernel,
                            const Region& region) {
  const auto rows = gather(problem.rows, region);
  const auto sample = spread_sample(rows, 64);
  std::vector<double> scores(rows.size());
  kernel.add_sums(rows, sample, contrast(kernel, sample), scores.data());
  // The mean tends to fall between clusters. Each half still gets a quarter of the rows.
  const double mean =
      std::reduce(scores.begin(), scores.end()) / static_cast<double>(scores.size());
  const auto below = std::ranges::count_if(scores, [&](double score) { return score < mean; });
  const auto quarter = std::ssize(scores) / 4;
  const auto first_size = std::clamp(below, quarter, 3 * quarter);
  auto sorted = scores;
  std::ranges::nth_element(sorted, sorted.begin() + first_size);
  const double threshold = sorted[first_size];
  auto ties =
      first_size - std::ranges::count_if(scores, [&](double score) { return score < threshold; });
  std::array<Region, 2> halves;
  for (std::size_t member = 0; member < region.size(); ++member) {
    const bool first = scores[member] < threshold || (scores[member] == threshold && ties-- > 0);
    halves[first ? 0 : 1].push_back(region[member]);
  }
  return halves;
}

template <class Real>
std::vector<Region> divide(const DualProblem& problem, const KernelSource<Real>& kernel) {
  std::vector<Region> regions;
  std::vector<Region> large = {first_rows(problem.size())};
  while (!large.empty()) {
    std::vector<std::array<Region, 2>> halves(large.size());
    parallel_for(large.size(),
                 [&](std::size_t index) { halves[index] = halve(problem, kernel, large[index]); });
    large.clear();
    for (auto& pair : halves) {
      for (Region& half : pair)
        (half.size() > largest_region ? large : regions).push_back(std::move(half));
    }
  }
  return regions;
}

}  // namespace

bool suits_regions(const DualProblem& problem, double kernel_cost, const SolverSettings& settings) {
  // A fit that may be cut short has to be a usable model from its first round on.
  const bool unlimited = settings.step_limit < 0 && std::isinf(settings.deadline.seconds_left());
  // Costly values are cached, and then no row is computed twice anyway.
  return unlimited && kernel_cost < cost_worth_caching && problem.size() > 2 * largest_region &&
         problem.starts_at_zero() && !problem.is_hard_margin();
}

template <class Real>
std::int64_t start_from_regions(const DualProblem& problem, const KernelSource<Real>& kernel,
                                const SolverSettings& settings, std::vector<Variable>& variables) {
  const auto regions = divide(problem, kernel);
  const auto [lowest, highest] = std::ranges::minmax(problem.targets);
  SolverSettings rough = settings;
  rough.tolerance = std::max(settings.tolerance * problem.unit, 0.15 * (highest - lowest));
  rough.cache_bytes /= thread_count();
  rough.on_progress = nullptr;
  std::vector<std::int64_t> steps(regions.size());
  parallel_for(regions.size(), [&](std::size_t index) {
    const Region& region = regions[index];
    const DualProblem part = {.rows = gather(problem.rows, region),
                              .targets = gather(problem.targets, region),
                              .variables = gather(problem.variables, region),
                              .epsilon = problem.epsilon};
    DualPoint point = {part.variables, part.targets};
    Decomposition<Real>(part, point, kernel, rough, steps[index]).advance(10 * std::ssize(region));
    for (std::size_t member = 0; member < region.size(); ++member) {
      variables[region[member]] = point.variables[member];
    }
  });
  return std::reduce(steps.begin(), steps.end());
}

template std::int64_t start_from_regions(const DualProblem&, const KernelSource<float>&,
                                         const SolverSettings&, std::vector<Variable>&);
template std::int64_t start_from_regions(const DualProblem&, const KernelSource<double>&,
                                         const SolverSettings&, std::vector<Variable>&);

}  // namespace hingewood::svm
