#include "model/train.hpp"

#include <algorithm>
#include <utility>

#include "core/parallel.hpp"
#include "data/schema.hpp"
#include "model/kernel_svm_learner.hpp"
#include "model/linear_svm_learner.hpp"
#include "model/parts.hpp"
#include "model/table_digest.hpp"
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
  const SharedKernel* kernel = nullptr;
  PathMemory* memory = nullptr;
  std::string_view positive = {};
  std::string_view weight_column = {};
};

const ClassWeight& class_weight_of(const auto& params) { return params.class_weight; }
const ClassWeight& class_weight_of(const ForestParams& params) { return params.tree.class_weight; }

/// `lesson` and `parts` hold what depends on the task, and get the rest here.
Model fit(const Request& request, Lesson lesson, Model::Parts parts, const Context& context) {
  const Table& features = *request.features;
  parts.task = lesson.task;
  parts.params = *request.params;
  parts.training_rows = features.rows();
  parts.idle_rows = static_cast<std::size_t>(std::ranges::count(request.options.weights, 0.0));
  parts.schema = fit_schema(features, request.options.categorical, request.options.weights);
  parts.weight_column = request.weight_column;
  parts.schema.target = request.target_name;
  parts.schema.target_notation = request.target_notation;
  parts.schema.table_columns = {request.table_columns.begin(), request.table_columns.end()};
  check_categories(parts.schema, context);
  warn_of_identifiers(parts.schema, features.rows(), request.vouched, context);
  // The only categories unseen here are those of rows without weight, which need no warning.
  const InputRows input(features, parts.schema, {.cancel = context.cancel});
  lesson.input = &input;
  lesson.kernel = request.kernel;
  lesson.memory = request.memory;
  lesson.weights = request.options.weights;
  lesson.start = request.options.warm_start;
  lesson.class_weights = parts.class_weights;
  with_threads(context, [&] {
    // A fold's model, which has a memory, is never reported on.
    if (request.memory == nullptr) parts.digest = table_digest(input, context);
    Learnt learnt = std::visit([&](const auto& chosen) { return learn(chosen, lesson, context); },
                               parts.params);
    parts.preparation = std::move(learnt.preparation);
    parts.predictor = std::move(learnt.predictor);
    if (learnt.params) parts.params = *std::move(learnt.params);
  });
  return Model(std::make_shared<const Model::Parts>(std::move(parts)));
}

Model fit_classes(const Request& request, const Classes& target, const Context& context) {
  const std::span<const double> weights = request.options.weights;
  check_weights(*request.features, weights);
  Model::Parts parts;
  settle_classes(parts, *request.features, target, weights, *request.params, context,
                 request.positive);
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

}  // namespace

void settle_classes(Model::Parts& parts, const Table& features, const Classes& target,
                    std::span<const double> weights, const Params& params, const Context& context,
                    std::string_view positive) {
  check_classes(features, target, weights, fewest_classes(params), context);
  parts.labels = target.labels;
  parts.label_kind = target.kind;
  parts.rule.positive = choose_positive({target.labels, target.codes, weights}, positive);
  parts.class_weights = std::visit(
      [&](const auto& chosen) {
        return class_weight_factors(class_weight_of(chosen),
                                    {target.labels, target.codes, weights});
      },
      params);
}

Model fit_examples(const Examples& examples, const Params& params, const FitChoices& choices,
                   const Context& context) {
  check_params(params, examples.task, choices.warm_start);
  const Request request = {.features = &examples.features,
                           .params = &params,
                           .options = {choices.weights, choices.warm_start, examples.categorical},
                           .target_name = examples.target,
                           .target_notation = examples.target_notation,
                           .table_columns = examples.table_columns,
                           .vouched = examples.vouched,
                           .kernel = choices.kernel,
                           .memory = choices.memory,
                           .positive = examples.positive,
                           .weight_column = examples.weight_column};
  if (examples.task == Task::outliers) return fit_boundary(request, context);
  const bool regresses = examples.task == Task::regress;
  check_sizes(examples.features, regresses ? examples.values.size() : examples.classes.codes.size(),
              choices.weights);
  return regresses ? fit_values(request, examples.values, context)
                   : fit_classes(request, examples.classes, context);
}

Model train(const Examples& examples, const Params& params, const Context& context) {
  return fit_examples(examples, params, {examples.weights}, context);
}

Model train(const Table& table, std::string_view target, const Params& params,
            const TrainOptions& options, const Context& context) {
  TrainOptions settled = options;
  settled.task = choose_task(table, target, options);
  check_params(params, settled.task, options.warm_start);
  const Examples examples = examples_of(table, target, params, settled, context);
  return fit_examples(examples, params, {examples.weights, options.warm_start}, context);
}

Model train(const Table& features, const Column& target, std::span<const double> weights,
            const Params& params, const Context& context) {
  Examples examples = {
      .features = features, .weights = {weights.begin(), weights.end()}, .target = target.name()};
  read_target(examples, target, context);
  return train(examples, params, context);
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
