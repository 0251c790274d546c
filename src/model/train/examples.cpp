#include "hingewood/examples.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/fail.hpp"
#include "data/schema.hpp"
#include "data/target_spread.hpp"
#include "model/decision_rule.hpp"
#include "model/train/column_choice.hpp"
#include "model/train/train.hpp"
#include "model/train/training_checks.hpp"
#include "model/train/wild_targets.hpp"
#include "model/traits.hpp"
#include "text/messages.hpp"

namespace hingewood::model {
namespace {

/// Rows whose target is missing lose their weight, and that target becomes 0. They stay, so that
/// row numbers stay the file's.
template <class Value, class IsMissing>
void leave_out_missing(Examples& examples, std::vector<Value>& target, IsMissing is_missing,
                       const Context& context) {
  const Table& features = examples.features;
  const auto missing = static_cast<std::size_t>(std::ranges::count_if(target, is_missing));
  if (missing == 0) return;
  if (missing == target.size()) {
    fail("{} has no row with a label; fill in the target, or name another", features.title());
  }
  const auto first = std::ranges::find_if(target, is_missing) - target.begin();
  context.warn(fmt::format("left out {} with no label, starting at {}",
                           text::counted(missing, "row"),
                           features.place(static_cast<std::size_t>(first))));
  examples.weights.resize(target.size(), 1);
  for (std::size_t row = 0; row < target.size(); ++row) {
    if (!is_missing(target[row])) continue;
    target[row] = 0;
    examples.weights[row] = 0;
  }
}

/// The splits follow the mean of the targets' errors, each in its own unit.
void warn_of_uneven_targets(const Examples& examples, const Context& context) {
  if (examples.more_targets.empty() || examples.task != Task::regress) return;
  const auto spread_of = [&](std::span<const double> values) {
    return data::target_spread({.weights = examples.weights, .values = values}).spread;
  };
  std::vector spreads = {std::pair(spread_of(examples.values), examples.target)};
  for (const FurtherTarget& target : examples.more_targets)
    spreads.emplace_back(spread_of(target.values), target.name);
  const auto [least, most] = std::ranges::minmax(spreads);
  if (most.first <= 20 * least.first) return;
  context.warn(
      fmt::format("the target {} varies far more than {}, so the splits mostly follow it; give "
                  "them like units, or fit a model for each",
                  text::quote(most.second), text::quote(least.second)));
}

}  // namespace

void read_target(Examples& examples, const Column& target, const Context& context) {
  check_sizes(examples.features, target.rows(), examples.weights);
  if (examples.task == Task::classify) {
    examples.classes = find_classes(target);
    check_labels(examples.features, examples.classes);
    leave_out_missing(
        examples, examples.classes.codes,
        [](std::int32_t code) { return code == Column::missing_code; }, context);
    return;
  }
  const Column numbers = data::as_numeric(target, examples.features);
  examples.target_notation = numbers.notation();
  examples.values.assign(numbers.numbers().begin(), numbers.numbers().end());
  leave_out_missing(
      examples, examples.values, [](double value) { return std::isnan(value); }, context);
}

}  // namespace hingewood::model

namespace hingewood {

using namespace model;

TargetTransform parse_target_transform(std::string_view name) {
  if (name != "none" && name != "log")
    fail<ParameterError>("`target_transform` is {}; it must be none or log", text::quote(name));
  return name == "log" ? TargetTransform::log : TargetTransform::none;
}

Examples examples_of(const Table& table, std::string_view target, const Params& params,
                     const TrainOptions& options, const Context& context) {
  const Task task = choose_task(table, target, options);
  if (!options.more_targets.empty()) check_several_targets(params, task);
  const TrainOptions chosen = choose_columns(table, target, params, options, context);
  ColumnRoles roles = column_roles(table, target, chosen);
  Examples examples = {.features = table.without(roles.unused),
                       .task = task,
                       .categorical = std::move(roles.categorical),
                       .kept_columns = std::move(roles.kept_columns),
                       .target = own_name(table, target),
                       .table_columns = {table.names().begin(), table.names().end()}};
  if (!chosen.weight.empty()) {
    const Column weights = data::as_numeric(table.column(chosen.weight), table);
    examples.weights.assign(weights.numbers().begin(), weights.numbers().end());
    examples.weight_column = chosen.weight;
  }
  // Each is read where the first will be.
  for (const std::string& name : chosen.more_targets) {
    read_target(examples, table.target(name), context);
    examples.more_targets.push_back({name, std::exchange(examples.classes, {}),
                                     std::exchange(examples.values, {}),
                                     std::exchange(examples.target_notation, {})});
  }
  if (task != Task::outliers) read_target(examples, table.target(target), context);
  examples.positive = options.positive;
  if (const auto before = options.like ? options.like->positive_class() : std::nullopt;
      before && options.positive.empty() && options.like->schema().target == target &&
      std::ranges::is_permutation(options.like->labels(), examples.classes.labels))
    examples.positive = options.like->labels()[*before];
  examples.rule = options.rule;
  examples.text = chosen.text;
  if (!examples.text.empty() && !traits_of(params, task).encodes) {
    fail<ParameterError>(
        "a tree cannot learn from the words of column {0}; use the model linear or svm, or give "
        "`drop={0}`",
        text::quote(examples.text.front()));
  }
  const Model* earlier = options.like ? &*options.like : options.warm_start;
  examples.has_log_target = options.target_transform
                                ? options.target_transform == TargetTransform::log
                                : earlier != nullptr && earlier->has_log_target() &&
                                      earlier->schema().target == target && task == Task::regress;
  examples.group = chosen.group;
  examples.time = chosen.time;
  if (examples.more_targets.empty()) {
    // Named now, so that every part of the rows has the same one.
    if (const auto positive = choose_positive(targets_of(examples), examples.positive))
      examples.positive = examples.classes.labels[*positive];
    if (!examples.has_log_target) warn_of_wild_targets(examples, context);
  }
  warn_of_uneven_targets(examples, context);
  for (const std::size_t row : options.held_out) {
    if (row >= table.rows())
      fail<ParameterError>("held_out lists row {}; count from 0 up to {}", row, table.rows() - 1);
    examples.weights.resize(table.rows(), 1);
    examples.weights[row] = 0;
  }
  return examples;
}

}  // namespace hingewood
