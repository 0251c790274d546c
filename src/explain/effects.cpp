// What happens to a model's results when a column is shuffled or set.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>

#include "core/fail.hpp"
#include "core/random.hpp"
#include "data/input_rows.hpp"
#include "data/schema.hpp"
#include "data/spelling.hpp"
#include "explain/cells.hpp"
#include "hingewood/explain.hpp"

namespace hingewood {
namespace {

constexpr double missing = std::numeric_limits<double>::quiet_NaN();

/// The rows' one warning has been given when they were copied.
/// Each row's value or index of its class: NaN without one, and -1 for a class that the model
/// lacks.
std::vector<double> truth_of(const Model& model, const Table& table,
                             const ImportanceOptions& options, const Context& context) {
  if (model.task() == Task::outliers) {
    const auto verdicts = model.predict_rows(table, {}, context).classes;
    return {verdicts.begin(), verdicts.end()};
  }
  const bool is_trained = options.target.empty() && !table.has_labels();
  const Column column = options.truth != nullptr
                            ? *options.truth
                            : table.target(is_trained ? model.schema().target : options.target);
  if (column.rows() != table.rows())
    fail("there are {} labels for {} rows; give one for each row", column.rows(), table.rows());
  if (model.task() == Task::regress) {
    const Column numbers = as_numeric(column, table);
    return {numbers.numbers().begin(), numbers.numbers().end()};
  }
  const SpellingIndex labels(model.labels());
  std::vector<double> truth(column.rows(), missing);
  for (std::size_t row = 0; row < truth.size(); ++row) {
    const std::string text = column.text_at(row);
    const auto label = labels.find(text);
    if (!text.empty()) truth[row] = label ? static_cast<double>(*label) : -1;
  }
  return truth;
}

/// The count of wrong classes, or the sum of squared errors.
double loss_of(const Predictions& predictions, std::span<const double> truth) {
  double loss = 0;
  for (std::size_t row = 0; row < truth.size(); ++row) {
    if (std::isnan(truth[row])) continue;
    loss += predictions.values.empty() ? static_cast<double>(predictions.classes[row] != truth[row])
                                       : std::pow(predictions.values[row] - truth[row], 2);
  }
  return loss;
}

/// What a loss is divided by to be a fall in accuracy or R^2.
double unit_of(std::vector<double> truth, Task task) {
  std::erase_if(truth, [](double value) { return std::isnan(value); });
  const auto count = static_cast<double>(truth.size());
  if (task != Task::regress) return count;
  const double mean = std::reduce(truth.begin(), truth.end()) / count;
  return std::accumulate(truth.begin(), truth.end(), 0.0,
                         [&](double sum, double value) { return sum + std::pow(value - mean, 2); });
}

std::vector<double> quantiles(std::vector<double> values, std::size_t count) {
  std::ranges::sort(values);
  std::vector<double> points;
  std::ranges::unique_copy(values, std::back_inserter(points));
  if (points.size() <= count) return points;
  std::set<double> chosen;
  const auto choose = [&](std::span<const double> sorted, std::size_t parts) {
    for (std::size_t part = 0; part < parts; ++part)
      chosen.insert(sorted[((2 * part) + 1) * sorted.size() / (2 * parts)]);
  };
  choose(values, count);
  // A column that is mostly one value, such as 0, would leave too few points for a curve.
  if (2 * chosen.size() <= count) choose(points, count - chosen.size());
  return {chosen.begin(), chosen.end()};
}

}  // namespace

std::vector<Importance> permutation_importance(const Model& model, const Table& table,
                                               const ImportanceOptions& options,
                                               const Context& context) {
  if (options.repeats == 0) fail<ParameterError>("repeats is 0; give at least 1");
  const Schema& schema = model.schema();
  const bool holds_target =
      !options.target.empty() && schema.features.empty() && !table.names().empty();
  Cells cells(holds_target ? table.without({&options.target, 1}) : table, schema, context);
  const Context silent = context.quiet();
  const auto truth =
      truth_of(model, model.task() == Task::outliers ? cells.table() : table, options, silent);
  const double unit = unit_of(truth, model.task());
  if (!(unit > 0) || std::isinf(unit))
    fail("{} has no labels, or a target that is constant or infinite; give rows to score on",
         table.title());
  const auto loss = [&] {
    return loss_of(model.predict_rows(cells.table(), {}, silent), truth) / unit;
  };
  const double unshuffled = loss();

  std::vector<Importance> importances;
  std::vector<double> original(cells.rows());
  for (std::size_t column = 0; column < schema.width; ++column) {
    for (std::size_t row = 0; row < original.size(); ++row) original[row] = cells.at(row, column);
    const bool varies = std::ranges::adjacent_find(original, std::not_equal_to()) != original.end();
    Random random = Random(options.seed).branch(column);
    double sum = 0;
    double squares = 0;
    for (std::size_t repeat = 0; repeat < options.repeats && varies; ++repeat) {
      for (std::size_t row = 1; row < original.size(); ++row)
        std::swap(cells.at(row, column), cells.at(random.below(row + 1), column));
      const double rise = loss() - unshuffled;
      sum += rise;
      squares += rise * rise;
    }
    for (std::size_t row = 0; row < original.size(); ++row) cells.at(row, column) = original[row];
    const auto repeats = static_cast<double>(options.repeats);
    importances.push_back({column, column_name(schema, column), sum / repeats,
                           std::sqrt(std::max(squares - (sum * sum / repeats), 0.0) / repeats)});
    if (context.on_progress)
      context.on_progress(static_cast<double>(column + 1) / static_cast<double>(schema.width));
  }
  return importances;
}

Effect partial_dependence(const Model& model, const Table& table, std::size_t column,
                          std::size_t most_points, const Context& context) {
  const Schema& schema = model.schema();
  if (column >= schema.width)
    fail<ParameterError>("there is no column {}; count from 0 up to {}", column, schema.width - 1);
  if (most_points == 0 || table.rows() == 0)
    fail<ParameterError>("an effect needs at least one point and one row");
  Cells cells(table, schema, context);
  std::vector<double> given;
  for (std::size_t row = 0; row < cells.rows(); ++row) {
    if (!std::isnan(cells.at(row, column))) given.push_back(cells.at(row, column));
  }
  Effect effect = {column_name(schema, column), output_names(model)};
  if (!is_categorical(schema, column)) effect.numbers = quantiles(given, most_points);
  const bool has_missing = given.size() < cells.rows();
  if (is_categorical(schema, column)) std::erase(given, InputRows::unseen);
  auto points = is_categorical(schema, column) ? commonest(given, most_points) : effect.numbers;
  if (has_missing) points.push_back(missing);
  const std::size_t count = effect.output_names.size();
  for (const double point : points) {
    for (std::size_t row = 0; row < cells.rows(); ++row) cells.at(row, column) = point;
    const auto results = outputs(model, cells.table(), Decisions::per_class, context.quiet());
    const std::size_t first = effect.values.size();
    effect.values.resize(first + count);
    for (std::size_t cell = 0; cell < results.size(); ++cell)
      effect.values[first + (cell % count)] += results[cell] / static_cast<double>(cells.rows());
    effect.points.push_back(cells.spell(column, point));
  }
  return effect;
}

}  // namespace hingewood
