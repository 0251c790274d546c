#include "model/train/training_checks.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "core/fail.hpp"
#include "core/limits.hpp"
#include "data/spelling.hpp"
#include "metrics/scores.hpp"
#include "model/traits.hpp"
#include "text/messages.hpp"

namespace hingewood::model {
namespace {

void require_repeated_classes(const Table& table, const Classes& classes) {
  const std::size_t count = classes.labels.size();
  const auto rows = classes.codes.size() - std::ranges::count(classes.codes, Column::missing_code);
  // A handful of rows may well be one example of each class.
  if (count < 5 || 10 * count < 9 * rows) return;
  fail(
      "the target of {} has {} classes in {} rows, so there is nothing to learn from; give "
      "`task=\"regress\"`"
      " if it holds quantities, or choose another column with `target`",
      table.title(), count, rows);
}

}  // namespace

void check_params(const Params& params, Task task, const Model* warm_start) {
  validate(params);
  const auto lines = describe_params(params);
  // As in scikit-learn, one grid may set the coefficients of several kernels.
  const auto tolerated = unused_params(params, Task::automatic);
  for (const UnusedParam& unused : unused_params(params, task)) {
    if (std::ranges::count(tolerated, unused.name, &UnusedParam::name) > 0) continue;
    const auto index = std::ranges::find(lines, unused.name, &ParamInfo::name) - lines.begin();
    if (!lines[index].is_default) {
      fail<ParameterError>("{} does not apply to {}; leave it out", unused.name, unused.setting);
    }
  }
  if (warm_start != nullptr &&
      (warm_start->params().index() != params.index() || warm_start->task() != task)) {
    fail<ParameterError>(
        "the warm start has the model {} and the task {}, but this fit has {} and {}; start from "
        "a model of the same kind",
        model_name(warm_start->params()), task_name(warm_start->task()), model_name(params),
        task_name(task));
  }
}

void check_several_targets(const Params& params, Task task) {
  if (task == Task::outliers)
    fail<ParameterError>("outliers are scored by one target; name only that");
  if (traits_of(params, task).takes_several_targets) return;
  fail<ParameterError>(
      "the {} model takes one target, not several; use a tree or a forest, or fit one for each",
      model_name(params));
}

void check_sizes(const Table& features, std::size_t labels, std::span<const double> weights) {
  if (features.width() == 0) {
    fail("{} has no columns to learn from; give at least one beside the target", features.title());
  }
  if (features.rows() == 0) fail("{} has no rows; give at least two", features.title());
  if (labels != features.rows()) {
    fail("there are {} labels for {} rows; give one for each row", labels, features.rows());
  }
  metrics::check_weight_count(weights, features.rows());
}

double sum_weights(const Table& features, std::span<const double> weights) {
  double total = 0;
  for (std::size_t row = 0; row < weights.size(); ++row) {
    total += weights[row];
    if (!std::isfinite(total) || weights[row] < 0) {
      fail("{}: the weight is {}; give weights of 0 or more with a finite sum", features.place(row),
           std::isnan(weights[row]) ? "missing" : data::spell(weights[row]));
    }
  }
  return weights.empty() ? static_cast<double>(features.rows()) : total;
}

void check_weights(const Table& features, std::span<const double> weights) {
  if (!weights.empty() && sum_weights(features, weights) == 0)
    fail("every weight is zero; give some rows a weight above 0");
}

void check_classes(const Table& features, const Classes& target, std::span<const double> weights,
                   std::size_t fewest, const Context& context) {
  if (target.labels.size() > context.limits.classes) {
    fail_past_limit(fmt::format("the target, with {} classes,", target.labels.size()),
                    context.limits, &Limits::classes);
  }
  std::unordered_set<std::string_view> distinct;
  for (const std::string& label : target.labels) {
    if (!distinct.insert(label).second) fail("two classes are {}; rename one", text::quote(label));
  }
  std::vector<bool> weighted(target.labels.size());
  for (std::size_t row = 0; row < target.codes.size(); ++row) {
    const auto code = static_cast<std::size_t>(target.codes[row]);
    if (code >= weighted.size()) {
      fail("{}: the class is {}; number the classes from 0 up to {}", features.place(row),
           target.codes[row], weighted.size());
    }
    if (weights.empty() || weights[row] > 0) weighted[code] = true;
  }
  if (std::count(weighted.begin(), weighted.end(), true) < 2) {
    const auto only = std::find(weighted.begin(), weighted.end(), true) - weighted.begin();
    const std::string finding = fmt::format(
        "{} has only one class{}, {}", features.title(), weighted.size() > 1 ? " with weight" : "",
        text::quote(target.labels[static_cast<std::size_t>(only)]));
    if (fewest > 1) fail("{}; a classifier needs rows of two or more", finding);
    context.warn(finding + ", so the model will predict no other");
  }
}

void check_categories(const Schema& schema, const Context& context) {
  for (const Feature& feature : schema.features) {
    // The empty name only records that training had missing values.
    const auto count = feature.categories.size() - std::ranges::count(feature.categories, "");
    if (count <= context.limits.categories || feature.is_text()) continue;
    fail_past_limit(fmt::format("column {}, with {} categories,", text::quote(feature.name), count),
                    context.limits, &Limits::categories);
  }
}

void warn_of_identifiers(const Schema& schema, std::size_t rows,
                         std::span<const std::string> kept_columns, const Context& context) {
  for (const Feature& feature : schema.features) {
    if (feature.categories.size() > std::max<std::size_t>(rows / 2, 50) && !feature.is_text() &&
        std::ranges::count(kept_columns, feature.name) == 0) {
      context.warn(fmt::format(
          "column {} has {} categories in {} rows, like an identifier; consider dropping it",
          text::quote(feature.name), feature.categories.size(), rows));
    }
  }
}

void check_labels(const Table& table, const Classes& classes) {
  const auto is_number = [](const std::string& label) {
    return data::parse_cell(label).has_value();
  };
  const bool has_infinity =
      classes.kind == LabelKind::text && std::ranges::all_of(classes.labels, is_number);
  for (std::size_t row = 0; has_infinity && row < classes.codes.size(); ++row) {
    if (classes.codes[row] == Column::missing_code) continue;
    const std::string& label = classes.labels[static_cast<std::size_t>(classes.codes[row])];
    if (!data::label_value(label)) {
      fail("{}: the label {} is not finite; correct it, or remove the row", table.place(row),
           text::quote(label));
    }
  }
  require_repeated_classes(table, classes);
}

void check_values(const Table& features, std::span<const double> values) {
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (!std::isfinite(values[row])) {
      fail("{}: the target is {}; correct it, or remove the row", features.place(row),
           std::isnan(values[row]) ? "missing (NaN)" : "infinity");
    }
  }
}

}  // namespace hingewood::model
