#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <tuple>

#include "core/row_list.hpp"
#include "metrics/scores.hpp"

namespace hingewood::metrics {
namespace {

/// A class that the model lacks has a probability of 0, or the row's lowest decision value.
double class_loss(const Truth& truth, const Predictions& predictions, std::size_t row) {
  const std::size_t classes = truth.class_count;
  const auto label = static_cast<std::size_t>(truth.classes[row]);
  const bool is_known = label < classes;
  if (!predictions.probabilities.empty()) {
    const double chance = is_known ? predictions.probabilities[(row * classes) + label] : 0;
    return std::abs(std::log(std::max(chance, std::numeric_limits<double>::epsilon())));
  }
  if (classes == 2) {
    const double value = predictions.decisions[row];
    return is_known ? std::max(1 - (label == 1 ? value : -value), 0.0) : 1 + std::abs(value);
  }
  const auto values = std::span(predictions.decisions).subspan(row * classes, classes);
  const double own = is_known ? values[label] : std::ranges::min(values);
  double loss = 0;
  for (std::size_t other = 0; other < classes; ++other)
    loss = std::max(loss, other == label ? 0 : 1 + values[other] - own);
  return loss;
}

}  // namespace

std::string_view loss_name(Task task, const Predictions& predictions) {
  if (task != Task::classify) return task == Task::regress ? "squared error" : "anomaly";
  return predictions.probabilities.empty() ? "hinge loss" : "log loss";
}

std::vector<WorstRow> worst_rows(Task task, const Truth& truth, const Predictions& predictions,
                                 std::size_t count) {
  std::vector<std::size_t> rows = first_rows(truth.weights.size());
  std::erase_if(rows, [&](std::size_t row) { return truth.weights[row] == 0; });
  std::vector<double> losses(truth.weights.size());
  double total = 0;
  for (const std::size_t row : rows) {
    if (task == Task::classify) losses[row] = class_loss(truth, predictions, row);
    if (task == Task::regress)
      losses[row] = std::pow(predictions.values[row] - truth.values[row], 2);
    if (task == Task::outliers) losses[row] = -predictions.decisions[row];
    total += task == Task::outliers ? 0 : truth.weights[row] * losses[row];
  }
  const auto last = rows.begin() + static_cast<std::ptrdiff_t>(std::min(count, rows.size()));
  std::ranges::partial_sort(rows, last, std::greater(), [&](std::size_t row) {
    const bool is_wrong = task == Task::classify && truth.classes[row] != predictions.classes[row];
    return std::tuple(is_wrong, losses[row] * (is_wrong ? truth.cost_of(truth.classes[row]) : 1),
                      ~row);
  });
  std::vector<WorstRow> worst;
  for (const std::size_t row : std::span(rows.begin(), last))
    worst.push_back({row, losses[row], total > 0 ? truth.weights[row] * losses[row] / total : 0});
  return worst;
}

}  // namespace hingewood::metrics
