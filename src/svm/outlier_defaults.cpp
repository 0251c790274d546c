#include "svm/outlier_defaults.hpp"

#include <vector>

#include "svm/approximate/row_means.hpp"
#include "svm/kernel/kernel_function.hpp"
#include "svm/single_machine.hpp"

namespace hingewood::svm {
namespace {

constexpr double outlier_share = 0.05;
constexpr double most_excess = 0.02;
constexpr int most_halvings = 4;
/// Trial fits take no more rows, so they cost little beside a large fit.
constexpr std::size_t most_rows = 10'000;

}  // namespace

// Any support vector would be flagged if it were left out, so new rows are flagged about as often
// as rows are support vectors. That exceeds nu by what their coefficients lack of their bounds.
SvmParams with_outlier_defaults(SvmParams params, const Matrix& rows,
                                std::span<const double> weights, const Context& context) {
  params.nu = outlier_share;
  if (params.kernel != Kernel::rbf || params.gamma.rule != Gamma::Rule::scale) return params;
  const std::vector<std::size_t> firsts = first_equal_rows(rows);
  std::vector<double> merged(rows.rows());
  for (std::size_t row = 0; row < merged.size(); ++row)
    merged[firsts[row]] += weights.empty() ? 1 : weights[row];
  std::vector<std::size_t> distinct = first_rows(merged.size());
  std::erase_if(distinct, [&](std::size_t row) { return merged[row] == 0; });
  const std::vector<std::size_t> sample = spread_sample(distinct, most_rows);
  const Matrix sampled = rows.take(sample);
  merged = gather(merged, sample);

  SvmParams trial = {.gamma = choose_kernel(params, rows, weights).gamma,
                     .nu = outlier_share,
                     .cache_size = params.cache_size,
                     .time_limit = params.time_limit / (2 * most_halvings)};
  for (int halving = 0; halving < most_halvings; ++halving) {
    const KernelSvm svm = fit_one_class(sampled, merged, trial, nullptr, context.quiet());
    double lack = 0;
    for (std::size_t vector = 0; vector < svm.support.size(); ++vector)
      lack += 1 - (svm.coefficients[vector] / merged[svm.support[vector]]);
    if (lack <= most_excess * static_cast<double>(distinct.size())) break;
    params.gamma = trial.gamma = trial.gamma.value / 2;
  }
  return params;
}

}  // namespace hingewood::svm
