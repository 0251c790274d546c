#include "model/train/train.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "data/schema.hpp"
#include "model/learner.hpp"
#include "model/parts.hpp"
#include "model/train/table_digest.hpp"
#include "model/train/training_checks.hpp"
#include "model/traits.hpp"
#include "text/messages.hpp"

namespace hingewood::model {
namespace {

const ClassWeight& class_weight_of(const auto& params) { return params.class_weight; }
const ClassWeight& class_weight_of(const ForestParams& params) { return params.tree.class_weight; }

/// Checks the further targets, and adds them to `parts`, which speaks of the first.
std::vector<data::Targets> add_targets(Model::Parts& parts, const Examples& examples,
                                       std::span<const double> weights, const Context& context) {
  if (examples.more_targets.empty()) return {};
  check_several_targets(parts.params, parts.task);
  if (!examples.positive.empty())
    fail<ParameterError>("positive does not apply to several targets; leave it out");
  if (std::visit([](const auto& own) { return !class_weight_of(own).by_label.empty(); },
                 parts.params))
    fail<ParameterError>(
        "class_weight by label does not apply to several targets; give balanced, or weigh the "
        "rows");
  parts.targets = {{std::exchange(parts.schema.target, {}),
                    std::exchange(parts.schema.target_notation, {}), parts.label_kind,
                    parts.labels.size()}};
  parts.rule = {};
  std::vector<data::Targets> more;
  for (const FurtherTarget& target : examples.more_targets) {
    if (std::ranges::count(parts.targets, target.name, &TargetInfo::name) > 0)
      fail<ParameterError>("two targets are called {}; name each once", text::quote(target.name));
    Model::Parts own;
    own.params = parts.params;
    if (parts.task == Task::classify) {
      check_sizes(examples.features, target.classes.codes.size(), weights);
      resolve_classes(own, examples.features, target.classes, weights, context);
      more.push_back({target.classes.labels, target.classes.codes, weights});
    } else {
      check_sizes(examples.features, target.values.size(), weights);
      check_values(examples.features, target.values);
      more.push_back({.weights = weights, .values = target.values});
    }
    parts.targets.push_back({target.name, target.notation, own.label_kind, own.labels.size()});
    std::ranges::copy(own.labels, std::back_inserter(parts.labels));
    std::ranges::copy(own.class_weights, std::back_inserter(parts.class_weights));
  }
  return more;
}

}  // namespace

std::shared_ptr<const data::Marginals> summarise_columns(const data::InputRows& input,
                                                         std::span<const double> weights,
                                                         const Params& params) {
  if (input.schema().width > data::Marginals::most_columns ||
      !traits_of(params, Task::automatic).has_columns)
    return nullptr;
  return std::make_shared<const data::Marginals>(data::fit_marginals(input, weights));
}

void resolve_classes(Model::Parts& parts, const Table& features, const Classes& target,
                     std::span<const double> weights, const Context& context,
                     std::string_view positive) {
  check_classes(features, target, weights, traits_of(parts.params, Task::classify).fewest_classes,
                context);
  const data::Targets targets = {target.labels, target.codes, weights};
  parts.labels = target.labels;
  parts.label_kind = target.kind;
  parts.rule.positive = choose_positive(targets, positive);
  parts.class_weights = std::visit(
      [&](const auto& chosen) {
        return data::class_weight_factors(class_weight_of(chosen), targets);
      },
      parts.params);
}

std::vector<double> learnt_values(const Examples& examples) {
  std::vector<double> values = examples.values;
  if (!examples.has_log_target) return values;
  if (examples.task != Task::regress || !examples.more_targets.empty())
    fail<ParameterError>("`target_transform` applies to one target of numbers; leave it out");
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (values[row] <= 0 && (examples.weights.empty() || examples.weights[row] > 0)) {
      fail(
          "{}: the target is {}, which has no logarithm; correct it, or leave out "
          "`target_transform`",
          examples.features.place(row), values[row]);
    }
    values[row] = values[row] > 0 ? std::log(values[row]) : 0;
  }
  return values;
}

Model fit_examples(const Examples& examples, const Params& params, const FitChoices& choices,
                   const Context& context) {
  const Table& features = examples.features;
  const Task task = examples.task;
  data::Targets targets = targets_of(examples);
  targets.weights = choices.weights;
  check_params(params, task, choices.warm_start);
  const std::size_t count = task == Task::regress ? targets.values.size() : targets.classes.size();
  check_sizes(features, task == Task::outliers ? features.rows() : count, targets.weights);
  check_weights(features, targets.weights);
  check_values(features, targets.values);

  std::vector<double> logarithms;
  if (examples.has_log_target) targets.values = logarithms = learnt_values(examples);
  if (choices.warm_start != nullptr &&
      choices.warm_start->has_log_target() != examples.has_log_target)
    fail<ParameterError>("the warm start has another `target_transform`; leave one of them out");

  Model::Parts parts;
  parts.task = task;
  parts.has_log_target = examples.has_log_target;
  parts.params = params;
  parts.weight_column = examples.weight_column;
  parts.recipe = {features.source().settings,
                  examples.group,
                  examples.time,
                  examples.rule.min_recall,
                  examples.rule.min_precision,
                  examples.rule.threshold.has_value()};
  if (task == Task::outliers) parts.labels = {"outlier", "inlier"};
  if (task == Task::classify)
    resolve_classes(parts, features, examples.classes, targets.weights, context, examples.positive);
  const auto weightless = static_cast<std::size_t>(std::ranges::count(targets.weights, 0.0));
  TrainingRecord& record =
      parts.training.emplace(TrainingRecord{features.rows(), features.rows() - weightless});
  parts.schema = data::fit_schema(features, examples.categorical, targets.weights, examples.text);
  parts.schema.target = examples.target;
  parts.schema.target_notation = examples.target_notation;
  parts.schema.table_columns = examples.table_columns;
  const auto more_targets = add_targets(parts, examples, targets.weights, context);
  check_categories(parts.schema, context);
  warn_of_identifiers(parts.schema, features.rows(), examples.kept_columns, context);

  // The only categories unseen here are those of rows without weight, which need no warning.
  const data::InputRows input(features, parts.schema, {.cancel = context.cancel});
  const TrainingData data = {
      task,           &input,         targets,      parts.class_weights,    choices.warm_start,
      choices.kernel, choices.memory, more_targets, examples.has_log_target};
  with_threads(context, [&] {
    // A fold's model, which has a memory, is never reported on.
    if (choices.memory == nullptr) record.digest = table_digest(input, context);
    FitResult result =
        std::visit([&](const auto& chosen) { return learn(chosen, data, context); }, params);
    parts.preparation = std::move(result.preparation);
    parts.fitted = std::move(result.fitted);
    if (result.params) parts.params = *std::move(result.params);
    if (choices.memory == nullptr)
      parts.marginals = summarise_columns(input, targets.weights, params);
  });
  return Model(std::make_shared<const Model::Parts>(std::move(parts)));
}

}  // namespace hingewood::model
