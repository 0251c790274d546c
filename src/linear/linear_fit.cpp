#include "linear/linear_fit.hpp"

#include <numeric>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "core/progress.hpp"
#include "data/memory_limit.hpp"
#include "linear/solver/crammer_singer.hpp"
#include "linear/solver/solver.hpp"
#include "text/messages.hpp"

namespace hingewood::linear {
namespace {

/// The rows that have weight, and C times that weight. A hard margin has no use for its size.
struct CostedRows {
  std::vector<std::size_t> rows;
  std::vector<double> costs;

  CostedRows(std::size_t count, double penalty, FunctionRef<double(std::size_t)> weight) {
    rows.reserve(count);
    costs.reserve(count);
    for (std::size_t row = 0; row < count; ++row) {
      const double its_weight = weight(row);
      const double cost = std::isinf(penalty) ? its_weight > 0 : penalty * its_weight;
      if (!std::isfinite(cost)) fail("C times the weight of row {} overflows; lower either", row);
      if (cost == 0) continue;
      rows.push_back(row);
      costs.push_back(cost);
    }
  }
};

LinearSettings settings_of(const LinearParams& params, const Deadline& deadline,
                           const Context& context, FunctionRef<void(double)> on_progress) {
  return {.tolerance = params.tol,
          .step_limit = step_limit_of(params),
          .seed = static_cast<std::uint64_t>(params.random_state),
          .deadline = &deadline,
          .context = &context,
          .on_progress = on_progress};
}

/// Solves a model's decision functions, and translates between its columns and the design's.
class Fit {
 public:
  Fit(const Design& design, std::size_t functions, const LinearParams& params,
      const LinearSvm* start, const Deadline& deadline, const Context& context)
      : design_(design),
        columns_(design.centre().size()),
        params_(params),
        start_(start),
        deadline_(deadline),
        context_(context),
        solver_(design),
        meter_(context, std::vector<double>(functions, 1)),
        stops_(functions, Stop::converged),
        svm_{std::vector<double>(functions * columns_), std::vector<double>(functions),
             std::vector<FitReport>(functions)} {
    if (start != nullptr &&
        (start->intercepts.size() != functions || start->weights.size() != svm_.weights.size())) {
      start_ = nullptr;
    }
  }

  /// Returns false if no model has a hard margin, or the targets are clipped too closely.
  bool solve(std::size_t function, const LinearProblem& problem) {
    const auto on_progress = [&](double fraction) { meter_.update(function, fraction); };
    const LinearSettings settings = settings_of(params_, deadline_, context_, on_progress);
    std::vector<double> start;
    if (start_ != nullptr)
      start = starting_weights(*start_, function, design_.centre(), problem.offset,
                               design_.intercept().constant);
    const LinearSolution solution = solver_.solve(problem, settings, start);
    if (solution.is_infeasible || solution.reaches_clipped_target) return false;
    const auto weights = std::span(solution.best.weights).first(columns_);
    std::ranges::copy(weights, svm_.weights.data() + (function * columns_));
    set_intercept(function, solution.intercept);
    svm_.reports[function] = solution.report;
    stops_[function] = solution.stop;
    return true;
  }

  void set_intercept(std::size_t function, double intercept) {
    svm_.intercepts[function] = intercept;
    meter_.update(function, 1);
  }

  LinearSvm finish() {
    warn_if_unfinished(stops_, svm_.reports, context_);
    return std::move(svm_);
  }

 private:
  const Design& design_;
  std::size_t columns_;
  const LinearParams& params_;
  const LinearSvm* start_;
  const Deadline& deadline_;
  const Context& context_;
  LinearSolver solver_;
  ProgressMeter meter_;
  std::vector<Stop> stops_;
  LinearSvm svm_;
};

LinearProblem against_the_rest(LinearProblem problem, const CostedRows& costed,
                               const data::Targets& targets, std::size_t label) {
  problem.has_margin = problem.shape != Shape::logistic;
  const std::size_t count = costed.rows.size();
  for (auto* values : {&problem.targets, &problem.above, &problem.below}) values->resize(count);
  for (std::size_t place = 0; place < count; ++place) {
    const double inside = static_cast<std::size_t>(targets.classes[costed.rows[place]]) == label;
    problem.targets[place] = problem.has_margin ? (2 * inside) - 1 : 0;
    problem.above[place] = inside * costed.costs[place];
    problem.below[place] = (1 - inside) * costed.costs[place];
  }
  return problem;
}

void check_joint(const LinearParams& params) {
  const auto refuse = [](bool applies, std::string_view what) {
    if (applies)
      fail<ParameterError>("multi_class crammer_singer does not take {}; leave one out", what);
  };
  refuse(params.loss != Loss::automatic && params.loss != Loss::hinge, "a loss other than hinge");
  refuse(params.penalty != Penalty::l2, "the l1 penalty");
  refuse(std::isinf(params.C), "an infinite C");
}

/// The function of the second of two classes less that of the first.
LinearSvm difference(const LinearSvm& both) {
  const std::size_t width = both.weights.size() / 2;
  LinearSvm svm = {std::vector<double>(width),
                   {both.intercepts[1] - both.intercepts[0]},
                   {combine(both.reports)}};
  for (std::size_t column = 0; column < width; ++column)
    svm.weights[column] = both.weights[width + column] - both.weights[column];
  const auto [first, second] = std::pair(both.reports[0].counts, both.reports[1].counts);
  svm.reports[0].iterations = both.reports[0].iterations;
  svm.reports[0].margin = both.reports[0].margin / 2;
  svm.reports[0].counts = {first.on_margin + second.on_margin, first.inside + second.inside,
                           first.wrong_side + second.wrong_side};
  return svm;
}

/// A class without weight stays out of the problem, and is never predicted.
LinearSvm fit_jointly(const Design& design, const CostedRows& costed, const data::Targets& targets,
                      const std::vector<bool>& has_weight, const LinearParams& params,
                      const Deadline& deadline, const Context& context) {
  std::vector<std::int32_t> places(has_weight.size());
  std::exclusive_scan(has_weight.begin(), has_weight.end(), places.begin(), 0);
  std::vector<std::int32_t> classes = gather(targets.classes, costed.rows);
  for (std::int32_t& label : classes) label = places[label];
  const auto count =
      static_cast<std::size_t>(std::count(has_weight.begin(), has_weight.end(), true));
  data::require_memory(
      8 * static_cast<double>(count) *
          static_cast<double>(classes.size() + (4 * design.columns()) + (2 * count)),
      "Crammer and Singer's problem", "set multi_class to ovr");
  ProgressMeter meter(context, std::vector<double>(1, 1));
  const auto on_progress = [&](double fraction) { meter.update(0, fraction); };
  auto [svm, stop] = solve_crammer_singer({&design, count, classes, costed.costs},
                                          settings_of(params, deadline, context, on_progress));
  meter.update(0, 1);
  const FitReport whole = combine(svm.reports);
  warn_if_unfinished({&stop, 1}, {&whole, 1}, context);
  const auto width = std::ssize(design.centre());
  for (std::ptrdiff_t label = 0; label < std::ssize(has_weight); ++label) {
    if (has_weight[label]) continue;
    svm.weights.insert(svm.weights.begin() + (label * width), width, 0.0);
    svm.intercepts.insert(svm.intercepts.begin() + label, absent_class_value);
    svm.reports.insert(svm.reports.begin() + label, FitReport());
  }
  return has_weight.size() == 2 ? difference(svm) : svm;
}

}  // namespace

LinearSvm fit_linear_classifier(const Matrix& rows, const data::Targets& targets,
                                const LinearParams& params, const LinearSvm* start,
                                const Context& context) {
  const Deadline deadline(params.time_limit);
  const bool is_joint = params.multi_class == MultiClass::crammer_singer;
  if (is_joint) check_joint(params);
  const Shape shape = classifier_shape(params);
  const Intercept intercept = intercept_of(params);
  const auto factors = data::class_weight_factors(params.class_weight, targets);
  const CostedRows costed(rows.rows(), params.C, [&](std::size_t row) {
    return targets.weight(row) * factors[targets.classes[row]];
  });
  std::vector<bool> has_weight(targets.labels.size());
  for (const std::size_t row : costed.rows) has_weight[targets.classes[row]] = true;
  data::require_two_classes(std::count(has_weight.begin(), has_weight.end(), true));
  const std::size_t functions = has_weight.size() == 2 ? 1 : has_weight.size();
  LinearSvm svm;
  with_threads(context, [&] {
    const Design design(rows, costed.rows, intercept, context);
    if (is_joint) {
      svm = fit_jointly(design, costed, targets, has_weight, params, deadline, context);
      return;
    }
    Fit fit(design, functions, params, start, deadline, context);
    const LinearProblem blank = {
        .design = &design, .shape = shape, .has_l1_penalty = params.penalty == Penalty::l1};
    // Classes start in order, so the first that fails is the same for any number of threads.
    std::vector<char> failed(functions);
    std::atomic<std::size_t> a_failure = functions;
    parallel_for(functions, [&](std::size_t function) {
      const std::size_t label = functions == 1 ? 1 : function;
      if (!has_weight[label]) {
        fit.set_intercept(function, absent_class_value);
      } else if (function < a_failure &&
                 !fit.solve(function, against_the_rest(blank, costed, targets, label))) {
        failed[function] = 1;
        a_failure = function;
      }
    });
    if (a_failure < functions) {
      const std::size_t first = std::ranges::find(failed, 1) - failed.begin();
      fail(
          "class {} is not separable from {} by a hyperplane{}, so C=inf has no solution; give a "
          "finite C, such as 1",
          text::quote(targets.labels[first]),
          functions == 1 ? "class " + text::quote(targets.labels[1]) : "the rest",
          params.fit_intercept ? "" : " through the origin");
    }
    svm = fit.finish();
  });
  return svm;
}

LinearSvm fit_linear_regressor(const Matrix& rows, const data::Targets& targets,
                               const LinearParams& params, const LinearSvm* start,
                               const Context& context) {
  const Deadline deadline(params.time_limit);
  const Shape shape = regressor_shape(params);
  const Intercept intercept = intercept_of(params);
  const CostedRows costed(rows.rows(), params.C,
                          [&](std::size_t row) { return targets.weight(row); });
  if (costed.rows.empty()) fail("no row has a weight above zero; give weight to at least one");
  LinearSvm svm;
  with_threads(context, [&] {
    const Design design(rows, costed.rows, intercept, context);
    const auto problem_within = [&](data::TargetBounds bounds) {
      LinearProblem problem = {.design = &design,
                               .shape = shape,
                               .targets = gather(targets.values, costed.rows),
                               .above = costed.costs,
                               .below = costed.costs,
                               .epsilon = params.epsilon};
      for (std::size_t row = 0; row < problem.rows(); ++row) {
        problem.note_clipping(row, problem.targets[row], bounds);
        problem.targets[row] = bounds.clip(problem.targets[row]);
      }
      if (intercept.is_free) centre_targets(problem);
      return problem;
    };
    Fit fit(design, 1, params, start, deadline, context);
    data::TargetBounds bounds =
        shape == Shape::hinge ? data::target_spread(targets).bounds : data::TargetBounds();
    while (!fit.solve(0, problem_within(bounds))) bounds.widen();
    svm = fit.finish();
  });
  return svm;
}

}  // namespace hingewood::linear
