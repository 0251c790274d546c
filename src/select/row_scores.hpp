#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "hingewood/examples.hpp"
#include "hingewood/metrics.hpp"

/// Scores of predictions for some rows of the examples.
namespace hingewood {

/// The items at these places, where an item is `width` entries of `list`. An empty list stays so.
template <class Value>
std::vector<Value> pick(const std::vector<Value>& list, std::span<const std::size_t> places,
                        std::size_t width = 1) {
  std::vector<Value> picked;
  if (list.empty()) return picked;
  picked.reserve(places.size() * width);
  for (const std::size_t place : places) {
    for (const Value& value : std::span(list).subspan(place * width, width))
      picked.push_back(value);
  }
  return picked;
}

/// The rows that have weight, and so a target.
std::vector<std::size_t> rows_with_weight(const Examples& examples);

/// All that this model's scores can use.
Extras scoring_extras(const Model& model);

/// Empty if the rows do not define the metric.
std::optional<Score> score_rows(Metric metric, const Examples& examples,
                                std::span<const std::size_t> rows, const Predictions& predictions,
                                const Context& context);

/// Joins one metric's scores on several folds, of which there is at least one.
Score mean_of_folds(std::span<const Score> folds);

/// How much better `score` is than `other`.
inline double gain(Metric metric, double score, double other) {
  return is_loss(metric) ? other - score : score - other;
}

/// The caller's threads, limits and cancellation, without its callbacks.
inline Context silenced(const Context& context) {
  return {.threads = context.threads, .cancel = context.cancel, .limits = context.limits};
}

/// For a step whose progress fills the context's from `begin` to `end`.
Context stretch(const Context& context, double begin, double end);

}  // namespace hingewood
