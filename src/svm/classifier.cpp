#include "svm/classifier.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "svm/kernel_fit.hpp"
#include "text/messages.hpp"

namespace hingewood::svm {
namespace {

GroupedRows group_by_class(const data::Targets& targets, const ClassWeight& class_weight) {
  const auto factors = data::class_weight_factors(class_weight, targets);
  std::vector<double> weights(targets.classes.size());
  for (std::size_t row = 0; row < weights.size(); ++row) {
    weights[row] = targets.weight(row) * factors[targets.classes[row]];
  }
  GroupedRows grouped(weights, targets.classes, targets.labels.size());
  const auto has_weight = [&](std::size_t label) { return !grouped.range(label).weights.empty(); };
  data::require_two_classes(std::ranges::count_if(first_rows(grouped.group_count()), has_weight));
  return grouped;
}

/// The lightest class and the heaviest set the limit.
void require_feasible_nu(const GroupedRows& grouped, const data::Targets& targets, double nu) {
  auto labels = first_rows(grouped.group_count());
  std::erase_if(labels, [&](std::size_t label) { return grouped.range(label).weights.empty(); });
  const auto [lightest, heaviest] = std::ranges::minmax(
      labels, {}, [&](std::size_t label) { return grouped.range(label).total_weight(); });
  const double limit = most_nu(grouped.range(lightest), grouped.range(heaviest));
  if (nu <= limit * (1 + 1e-12)) return;
  fail<ParameterError>(
      "nu is {}, which is infeasible: classes {} and {} allow at most {:.6g}, twice the lighter "
      "one's share of their weight; lower nu, or use class_weight=balanced",
      nu, text::quote(targets.labels[lightest]), text::quote(targets.labels[heaviest]), limit);
}

DualProblem state_problem(const RowRange& positive, const RowRange& negative,
                          const SvmParams& params, const TrainingKernel& kernel) {
  if (params.nu)
    return nu_margin(positive, negative, std::min(*params.nu, most_nu(positive, negative)));
  if (std::isfinite(params.C)) return soft_margin(positive, negative, params.C);
  const auto rows = soft_margin(positive, negative, 1).rows;
  return hard_margin(positive, negative,
                     kernel.in_double(rows)->largest_value(first_rows(rows.size())));
}

}  // namespace

KernelSvm fit_kernel_classifier(const Matrix& rows, const data::Targets& targets,
                                const SvmParams& params, const WarmStart& start,
                                const Context& context) {
  const GroupedRows grouped = group_by_class(targets, params.class_weight);
  if (params.nu) {
    require_feasible_nu(grouped, targets, *params.nu);
  } else if (std::isinf(params.C) && params.precision == Precision::single) {
    fail<ParameterError>(
        "a hard margin needs double precision; leave precision at auto, or give a finite C");
  }
  const auto fit_pair = [&](ClassPair pair, const TrainingKernel& kernel, Solve solve) {
    const bool is_binary = grouped.group_count() == 2;
    const RowRange positive = grouped.range(is_binary ? pair.second : pair.first);
    const RowRange negative = grouped.range(is_binary ? pair.first : pair.second);
    Machine machine;
    if (positive.weights.empty() || negative.weights.empty()) {
      machine.intercept = positive.weights.empty() ? -1 : 1;
      machine.report.margin = infinity;
      return machine;
    }
    machine = solve(state_problem(positive, negative, params, kernel));
    if (machine.inseparable) {
      fail(
          "classes {} and {} are not separable with this kernel, by any margin that double "
          "precision can hold; give a finite C, such as 1",
          text::quote(targets.labels[pair.first]), text::quote(targets.labels[pair.second]));
    }
    return machine;
  };
  return fit_machines(rows, grouped, targets.weights, true, params, start, context, fit_pair);
}

}  // namespace hingewood::svm
