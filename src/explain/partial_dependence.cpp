// Partial dependence (Friedman, 2001).

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "data/input_rows.hpp"
#include "data/schema.hpp"
#include "explain/cells.hpp"
#include "explain/outputs.hpp"
#include "explain/swaps/swap_predictor.hpp"
#include "hingewood/explain.hpp"
#include "metrics/scores.hpp"
#include "model/train/training_checks.hpp"
#include "model/truth_reader.hpp"

namespace hingewood {
namespace {

std::vector<double> quantiles(const explaining::Histogram& values, std::size_t count) {
  std::set<double> chosen;
  const auto choose = [&](std::size_t parts, bool weighs) {
    double total = 0;
    for (const auto& [value, weight] : values) total += weighs ? weight : 1;
    double reached = 0;
    std::size_t part = 0;
    for (const auto& [value, weight] : values) {
      reached += weighs ? weight : 1;
      for (; (static_cast<double>(part) + 0.5) * total < reached * static_cast<double>(parts);
           ++part)
        chosen.insert(value);
    }
  };
  if (values.size() > count) choose(count, true);
  // A column that is mostly one value, such as 0, would leave too few points for a curve.
  if (2 * chosen.size() <= count) choose(std::min(count - chosen.size(), values.size()), false);
  return {chosen.begin(), chosen.end()};
}

std::vector<double> cells_of(const data::InputRows& input, std::size_t column,
                             const Context& context) {
  std::vector<double> cells(input.rows());
  input.for_each_cell({}, context, [&](std::size_t row, std::size_t own, double cell, double) {
    if (own == column) cells[row] = cell;
  });
  return cells;
}

}  // namespace

Effect partial_dependence(const Model& model, const Table& table, std::size_t column,
                          std::size_t most_points, const Weights& weights, const Context& context) {
  const Schema& schema = model.schema();
  if (column >= schema.width)
    fail<ParameterError>("there is no column {}; count from 0 up to {}", column, schema.width - 1);
  if (data::is_text(schema, column))
    fail<ParameterError>(
        "a column of text has no values to draw an effect over; explain a row to see its words");
  if (most_points == 0 || table.rows() == 0)
    fail<ParameterError>("an effect needs at least one point and one row");
  const std::vector<double> given_weights = model::read_weights(model, table, weights);
  model::check_weights(table, given_weights);
  const metrics::RowWeights shares = metrics::normalised(given_weights, table.rows());
  const double total = std::reduce(shares.begin(), shares.end());
  const Table features =
      model::features_in(model, table, {model::weight_column_in(model, table, weights)});
  const data::InputRows input(features, schema, context);
  const std::vector<double> cells = cells_of(input, column, context);
  explaining::Histogram given;
  bool has_missing = false;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    if (shares[row] == 0) continue;
    const double cell = cells[row];
    has_missing = has_missing || std::isnan(cell);
    if (!std::isnan(cell)) given[cell] += shares[row];
  }
  Effect effect = {column_name(schema, column), output_names(model)};
  const bool is_categorical = data::is_categorical(schema, column);
  if (is_categorical) given.erase(data::InputRows::unseen);
  if (!is_categorical) effect.numbers = quantiles(given, most_points);
  auto points = is_categorical ? explaining::commonest(given, most_points) : effect.numbers;
  if (has_missing) points.push_back(std::numeric_limits<double>::quiet_NaN());
  const std::size_t count = effect.output_names.size();
  const Context silent = context.quiet();
  const auto add_point = [&](const explaining::SwapPredictor& predictor, double point) {
    // Every point is some row's cell.
    const auto donor = std::ranges::find_if(cells, [&](double cell) {
      return cell == point || (std::isnan(cell) && std::isnan(point));
    });
    const std::vector<std::size_t> donors(cells.size(), donor - cells.begin());
    const auto swapped = predictor.predict(column, donors, silent);
    const auto& results = explaining::outputs_in(swapped ? *swapped : predictor.original());
    const std::size_t first = effect.values.size();
    effect.values.resize(first + count);
    for (std::size_t cell = 0; cell < results.size(); ++cell)
      effect.values[first + (cell % count)] += results[cell] * shares[cell / count] / total;
    effect.points.push_back(explaining::spell_cell(schema, column, point));
    if (context.on_progress)
      context.on_progress(static_cast<double>(effect.points.size()) /
                          static_cast<double>(points.size()));
  };
  with_threads(context, [&] {
    const explaining::SwapPredictor predictor(
        model, input, explaining::output_extras(model, Decisions::per_class), silent);
    for (const double point : points) add_point(predictor, point);
  });
  return effect;
}

}  // namespace hingewood
