#include <algorithm>
#include <cmath>
#include <utility>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "data/schema.hpp"
#include "data/spelling.hpp"
#include "hingewood/model.hpp"
#include "model/column_choice.hpp"
#include "model/kernel_svm_learner.hpp"
#include "model/linear_svm_learner.hpp"
#include "model/parts.hpp"
#include "model/task.hpp"
#include "model/training_checks.hpp"
#include "model/tree_learner.hpp"

namespace hingewood {
namespace {

/// All of a fit but its target.
struct Request {
  const Table* features;
  const Params* params;
  FitOptions options;
  std::string_view target_name = {};
  Notation target_notation = {};
  std::span<const std::string> table_columns = {};
  std::span<const std::string> vouched = {};  ///< Columns that need no warning.
};

const ClassWeight& class_weight_of(const auto& params) { return params.class_weight; }
const ClassWeight& class_weight_of(const ForestParams& params) { return params.tree.class_weight; }

/// `lesson` and `parts` hold what depends on the task, and get the rest here.
Model fit(const Request& request, Lesson lesson, Model::Parts parts, const Context& context) {
  const Table& features = *request.features;
  parts.task = lesson.task;
  parts.params = *request.params;
  parts.training_rows = features.rows();
  parts.schema = fit_schema(features, request.options.categorical, request.options.weights);
  parts.schema.target = request.target_name;
  parts.schema.target_notation = request.target_notation;
  parts.schema.table_columns = {request.table_columns.begin(), request.table_columns.end()};
  check_categories(parts.schema, context);
  warn_of_identifiers(parts.schema, features.rows(), request.vouched, context);
  // The only categories unseen here are those of rows without weight, which need no warning.
  const InputRows input(features, parts.schema, {.cancel = context.cancel});
  lesson.input = &input;
  lesson.weights = request.options.weights;
  lesson.start = request.options.warm_start;
  lesson.class_weights = parts.class_weights;
  with_threads(context, [&] {
    Learnt learnt = std::visit([&](const auto& chosen) { return learn(chosen, lesson, context); },
                               parts.params);
    parts.preparation = std::move(learnt.preparation);
    parts.predictor = std::move(learnt.predictor);
  });
  return Model(std::make_shared<const Model::Parts>(std::move(parts)));
}

Model fit_classes(const Request& request, const Classes& target, const Context& context) {
  const std::span<const double> weights = request.options.weights;
  check_weights(*request.features, weights);
  check_classes(*request.features, target, weights, fewest_classes(*request.params), context);
  Model::Parts parts;
  parts.labels = target.labels;
  parts.label_kind = target.kind;
  parts.class_weights = std::visit(
      [&](const auto& chosen) {
        return class_weight_factors(class_weight_of(chosen),
                                    {target.labels, target.codes, weights});
      },
      *request.params);
  return fit(request, {.task = Task::classify, .labels = target.labels, .codes = target.codes},
             std::move(parts), context);
}

Model fit_values(const Request& request, std::span<const double> target, const Context& context) {
  check_weights(*request.features, request.options.weights);
  check_values(*request.features, target);
  return fit(request, {.task = Task::regress, .values = target}, {}, context);
}

Model fit_boundary(const Request& request, const Context& context) {
  check_sizes(*request.features, request.features->rows(), request.options.weights);
  check_weights(*request.features, request.options.weights);
  Model::Parts parts;
  parts.labels = {"outlier", "inlier"};
  return fit(request, {.task = Task::outliers}, std::move(parts), context);
}

/// The weights, with none for rows whose target is missing; that target becomes 0. Such rows stay,
/// so that row numbers stay the file's.
template <class Value, class IsMissing>
std::vector<double> leave_out_missing(const Request& request, std::vector<Value>& target,
                                      IsMissing is_missing, const Context& context) {
  const Table& features = *request.features;
  check_sizes(features, target.size(), request.options.weights);
  std::vector<double> weights(request.options.weights.begin(), request.options.weights.end());
  const auto missing = static_cast<std::size_t>(std::ranges::count_if(target, is_missing));
  if (missing == 0) return weights;
  if (missing == target.size()) {
    fail("{} has no row with a label; fill in the target, or name another", features.title());
  }
  const auto first = std::ranges::find_if(target, is_missing) - target.begin();
  context.warn(fmt::format("left out {} with no label, starting at {}", counted(missing, "row"),
                           features.place(static_cast<std::size_t>(first))));
  weights.resize(target.size(), 1);
  for (std::size_t row = 0; row < target.size(); ++row) {
    if (!is_missing(target[row])) continue;
    target[row] = 0;
    weights[row] = 0;
  }
  return weights;
}

Model classify_column(Request request, const Column& column, const Context& context) {
  Classes target = find_classes(column);
  check_sizes(*request.features, target.codes.size(), request.options.weights);
  require_finite_labels(*request.features, target);
  const auto weights = leave_out_missing(
      request, target.codes, [](std::int32_t code) { return code == Column::missing_code; },
      context);
  request.options.weights = weights;
  return fit_classes(request, target, context);
}

Model regress_column(Request request, const Column& column, const Context& context) {
  const Column numbers = as_numeric(column, *request.features);
  request.target_notation = numbers.notation();
  std::vector<double> target(numbers.numbers().begin(), numbers.numbers().end());
  const auto weights =
      leave_out_missing(request, target, [](double value) { return std::isnan(value); }, context);
  request.options.weights = weights;
  return fit_values(request, target, context);
}

}  // namespace

ReadOptions read_options(std::string_view target, const TrainOptions& options) {
  ReadOptions reading = {.categorical = options.categorical, .target = std::string(target)};
  // Nothing is guessed about a dropped column, so nothing is said about it.
  reading.categorical.insert(reading.categorical.end(), options.drop.begin(), options.drop.end());
  if (!options.weight.empty()) reading.numeric.push_back(options.weight);
  if (options.task == Task::regress && !target.empty()) reading.numeric.emplace_back(target);
  return reading;
}

Task choose_task(const Table& table, std::string_view target, const TrainOptions& options) {
  if (options.task != Task::automatic) return options.task;
  return infer_task(find_classes(table.target(target)));
}

Model train(const Table& table, std::string_view target, const Params& params,
            const TrainOptions& options, const Context& context) {
  const Task task = choose_task(table, target, options);
  check_params(params, task, options.warm_start);
  const TrainOptions chosen = choose_columns(table, target, params, options, context);
  const ColumnRoles roles = column_roles(table, target, chosen);
  const Column weights = chosen.weight.empty() ? Column::numeric("", {})
                                               : as_numeric(table.column(chosen.weight), table);
  const Table features = table.without(roles.unused);
  const std::string target_name = own_name(table, target);
  const Request request = {.features = &features,
                           .params = &params,
                           .options = {weights.numbers(), options.warm_start, roles.categorical},
                           .target_name = target_name,
                           .table_columns = table.names(),
                           .vouched = roles.vouched};
  if (task == Task::outliers) return fit_boundary(request, context);
  return task == Task::regress ? regress_column(request, table.target(target), context)
                               : classify_column(request, table.target(target), context);
}

Model train(const Table& features, const Column& target, std::span<const double> weights,
            const Params& params, const Context& context) {
  check_params(params, Task::classify, nullptr);
  return classify_column({&features, &params, {weights}, target.name()}, target, context);
}

Model train_classifier(const Table& features, const Classes& target, const Params& params,
                       const FitOptions& options, const Context& context) {
  check_params(params, Task::classify, options.warm_start);
  check_sizes(features, target.codes.size(), options.weights);
  return fit_classes({&features, &params, options}, target, context);
}

Model train_regressor(const Table& features, std::span<const double> target, const Params& params,
                      const FitOptions& options, const Context& context) {
  check_params(params, Task::regress, options.warm_start);
  check_sizes(features, target.size(), options.weights);
  return fit_values({&features, &params, options}, target, context);
}

Model train_outlier_detector(const Table& features, const Params& params, const FitOptions& options,
                             const Context& context) {
  check_params(params, Task::outliers, options.warm_start);
  return fit_boundary({&features, &params, options}, context);
}

}  // namespace hingewood
