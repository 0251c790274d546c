#include "linear/summed/summed_fit.hpp"

#include <utility>

#include "core/fail.hpp"
#include "core/order_statistics.hpp"
#include "core/parallel.hpp"
#include "data/targets.hpp"

namespace hingewood::linear {
namespace {

/// Beyond this a Hessian is too large to send, and conjugate gradients take its place.
constexpr std::size_t most_direct_columns = 2048;

std::vector<Sides> sides_of(const SummedProblem& problem) {
  const auto classes = static_cast<std::int32_t>(problem.labels.size());
  if (classes <= 2) return {{.positive = 1}};
  std::vector<Sides> all;
  for (std::int32_t first = 0; first < classes; ++first) {
    if (!problem.by_pairs) all.push_back({.positive = first});
    for (std::int32_t second = first + 1; problem.by_pairs && second < classes; ++second)
      all.push_back({first, second});
  }
  return all;
}

}  // namespace

SummedFit::SummedFit(SummedProblem problem, const Context& context)
    : problem_(std::move(problem)),
      context_(&context),
      deadline_(problem_.params.time_limit),
      intercept_(intercept_of(problem_.params)),
      sides_(sides_of(problem_)),
      meter_(context, std::vector<double>(sides_.size(), 1)),
      is_accepted_(sides_.size()),
      stops_(sides_.size(), Stop::converged),
      svm_{std::vector<double>(sides_.size() * problem_.columns),
           std::vector<double>(sides_.size()), std::vector<FitReport>(sides_.size())} {
  const LinearParams& params = problem_.params;
  round_ = {.shape = problem_.labels.empty() ? regressor_shape(params) : classifier_shape(params),
            .epsilon = params.epsilon,
            .constant = intercept_.constant,
            .reach = std::min(10 * params.tol, 0.1),
            .is_precise = problem_.starts_precise,
            .is_direct = problem_.penalty != nullptr || problem_.columns <= most_direct_columns,
            .costs = std::vector<double>(std::max<std::size_t>(problem_.labels.size(), 1), 1),
            .centre = std::vector<double>(problem_.columns),
            .queries = {{.kind = problem_.penalty ? QueryKind::totals : QueryKind::moments}}};
  if (round_.shape == Shape::hinge) round_.bounds = problem_.bounds;
  if (std::isinf(params.C) || params.penalty == Penalty::l1) {
    fail<ParameterError>("{} needs all the rows in one place; {}",
                         std::isinf(params.C) ? "C=inf" : "penalty l1",
                         std::isinf(params.C) ? "give a finite C" : "use penalty l2");
  }
  if (const PenaltyMatrix* matrix = problem_.penalty.get()) {
    const std::size_t side = padded_side(round_.columns());
    for (std::size_t line = 0; intercept_.is_free && line < matrix->order; ++line) {
      const auto own = std::span(matrix->square).subspan(line * side, matrix->order);
      std::vector<double> cells(own.begin(), own.end());
      round_.centre[line] = upper_median(cells);
    }
  }
}

/// The first round of statistics finds the means, and the second the spread around them.
void SummedFit::take_statistics(std::span<const double> sums) {
  const std::size_t classes = round_.costs.size();
  const auto weights = sums.subspan(answer::statistics_size, classes);
  const auto counts = sums.subspan(answer::statistics_size + classes, classes);
  const double weight = std::reduce(weights.begin(), weights.end());
  const double rows = std::reduce(counts.begin(), counts.end());
  if (rows == 0) fail("no row has a weight above zero; give weight to at least one");
  if (statistics_rounds_++ == 0) {
    if (!intercept_.is_free) return;
    round_.offset = sums[answer::targets] / weight;
    if (!problem_.is_sparse) add_scaled(round_.centre, 1 / rows, sums.last(round_.columns()));
    return;
  }
  // What the first mean lost to rounding, so that constant targets become exactly zero.
  if (intercept_.is_free) round_.offset += sums[answer::targets] / weight;
  typical_square_ += sums[answer::squares] / rows;
  if (!std::isfinite(typical_square_ + sums[answer::deviations]))
    fail("the values are too large to be squared; scale the columns and the target");
  if (sums[answer::deviations] > 0) target_spread_ = sums[answer::deviations] / weight;
  if (!problem_.labels.empty()) {
    std::vector<std::int32_t> codes(classes);
    std::iota(codes.begin(), codes.end(), 0);
    round_.costs =
        data::class_weight_factors(problem_.params.class_weight, {problem_.labels, codes, weights});
  }
  for (std::size_t label = 0; label < classes; ++label) {
    round_.costs[label] *= problem_.params.C;
    class_costs_.push_back(round_.costs[label] * weights[label]);
    class_rows_.push_back(class_costs_.back() > 0 ? counts[label] : 0);
    if (!std::isfinite(class_costs_.back())) fail("C times the weights overflows; lower either");
  }
  if (!problem_.labels.empty())
    data::require_two_classes(classes - std::ranges::count(class_rows_, 0));
}

void SummedFit::start(std::size_t function) {
  if (is_accepted_[function] != 0) return;
  const Sides sides = sides_[function];
  const auto both = [&](const std::vector<double>& by_class) {
    return sides.negative == Sides::rest ? std::reduce(by_class.begin(), by_class.end())
                                         : by_class[sides.positive] + by_class[sides.negative];
  };
  const double rows = both(class_rows_);
  if (!problem_.labels.empty() &&
      (class_rows_[sides.positive] == 0 || class_rows_[sides.positive] == rows)) {
    svm_.intercepts[function] =
        class_rows_[sides.positive] > 0 ? 1 : (problem_.by_pairs ? -1 : absent_class_value);
    svm_.reports[function].margin = infinity;
    meter_.update(function, 1);
    return;
  }
  std::vector<double> weights(round_.columns());
  const LinearSvm& earlier = problem_.start;
  const bool is_warm = earlier.intercepts.size() == sides_.size() &&
                       earlier.weights.size() == svm_.weights.size() &&
                       earlier.intercepts[function] != absent_class_value;
  if (is_warm)
    weights =
        starting_weights(earlier, function, round_.centre, round_.offset, intercept_.constant);
  // A squared hinge needs rounding only where it is far stiffer than the penalty.
  const bool is_stiff = both(class_costs_) / rows * typical_square_ > 1e3;
  const bool is_rounded =
      round_.shape == Shape::hinge || (round_.shape == Shape::squared && is_stiff);
  // A Hessian of so many rows costs about as much as the rest of a step.
  const auto columns = static_cast<double>(round_.columns());
  const double enough = std::max(5 * columns, 30 * rows / columns);
  const bool samples = round_.shape == Shape::hinge && !problem_.is_sparse && columns > 100;
  const SummedNewton::Settings settings = {
      .sides = sides,
      .penalty = {problem_.penalty.get(), intercept_.is_free},
      .tolerance = problem_.params.tol,
      .step_limit = step_limit_of(problem_.params),
      .deadline = &deadline_,
      .total_cost = both(class_costs_),
      .hessian_rows = samples ? enough : 0,
      .first_width = is_rounded ? target_spread_ * (is_warm ? 0.25 : 1) : 0};
  running_.push_back({function, SummedNewton(round_, settings, std::move(weights))});
}

void SummedFit::accept(std::size_t function, std::span<const double> slopes, double intercept,
                       const FitReport& report, Stop stop) {
  std::ranges::copy(slopes, svm_.weights.data() + (function * problem_.columns));
  svm_.intercepts[function] = intercept;
  svm_.reports[function] = report;
  stops_[function] = stop;
  is_accepted_[function] = 1;
  meter_.update(function, 1);
}

void SummedFit::keep(const Running& running) {
  const std::vector<double>& weights = running.newton.best();
  const auto slopes = std::span(weights).first(problem_.columns);
  const double intercept =
      round_.offset + (intercept_.constant * weights.back()) - inner_product(slopes, round_.centre);
  FitReport report = running.newton.report();
  if (problem_.labels.empty()) {
    report.margin = 0;
    report.counts = {};
  }
  accept(running.function, slopes, intercept, report, *running.newton.stop());
}

void SummedFit::pose_queries() {
  // So many functions at a time that their Hessians take about 64 MB.
  const std::size_t each = round_.columns() * (round_.is_direct ? round_.columns() / 2 : 8);
  const std::size_t at_once = std::clamp<std::size_t>((std::size_t{1} << 23) / (each + 1), 2, 256);
  while (running_.size() < at_once && started_ < sides_.size()) start(started_++);
  round_.queries.clear();
  for (const Running& running : running_) round_.queries.push_back(running.newton.query());
}

void SummedFit::tell(std::span<const double> answers) {
  std::vector<std::size_t> starts = {0};
  for (const Query& query : round_.queries)
    starts.push_back(starts.back() + answer::size(round_, query));
  if (is_done() || answers.size() != starts.back())
    fail("the sums do not answer this round; add up those that each part gave for it");
  if (statistics_rounds_ < 2) {
    take_statistics(answers);
    if (statistics_rounds_ == 2) pose_queries();
    return;
  }
  with_threads(*context_, [&] {
    parallel_for(running_.size(), [&](std::size_t index) {
      context_->throw_if_cancelled();
      running_[index].newton.tell(
          answers.subspan(starts[index], starts[index + 1] - starts[index]));
    });
  });
  // The errors of the cells average out over the rows, so the objective feels their square.
  const auto is_noisy = [&](const Running& running) {
    const auto slopes = std::span(running.newton.best()).first(problem_.columns);
    return problem_.cell_error * std::sqrt(inner_product(slopes, slopes)) >
           0.1 * std::sqrt(problem_.params.tol) * target_spread_;
  };
  if (!round_.is_precise && std::ranges::any_of(running_, is_noisy)) {
    round_.is_precise = true;
    for (Running& running : running_) running.newton.start_afresh();
  }
  // Only a regressor has bounds, and it has one function.
  if (const SummedNewton& only = running_.front().newton;
      only.stop() && only.reaches_clipped_target()) {
    round_.bounds.widen();
    running_.clear();
    start(0);
  }
  for (const Running& running : running_) {
    if (running.newton.stop()) keep(running);
    const double gap = running.newton.report().duality_gap();
    if (gap < 1 && gap > problem_.params.tol)
      meter_.update(running.function, std::log(gap) / std::log(problem_.params.tol));
  }
  std::erase_if(running_, [](const Running& running) { return running.newton.stop().has_value(); });
  pose_queries();
}

LinearSvm SummedFit::finish() {
  warn_if_unfinished(stops_, svm_.reports, *context_);
  return std::move(svm_);
}

}  // namespace hingewood::linear
