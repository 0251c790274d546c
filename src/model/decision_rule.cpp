#include "model/decision_rule.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "core/order_statistics.hpp"
#include "core/parameter_domains.hpp"
#include "data/spelling.hpp"
#include "text/messages.hpp"

namespace hingewood::model {
namespace {

bool says_yes(std::string_view label) {
  return data::label_value(label) == 1 || data::equal_ignoring_case(label, "yes") ||
         data::equal_ignoring_case(label, "true");
}

}  // namespace

std::int32_t DecisionRule::class_for(std::span<const double> probabilities) const {
  if (positive && threshold)
    return probabilities[*positive] >= *threshold ? *positive : 1 - *positive;
  if (costs.empty()) return argmax<std::int32_t>(probabilities);
  // Naming a class saves its cost as often as it is right (Elkan, 2001).
  std::size_t best = 0;
  for (std::size_t label = 1; label < costs.size(); ++label) {
    if (costs[label] * probabilities[label] > costs[best] * probabilities[best]) best = label;
  }
  return static_cast<std::int32_t>(best);
}

void DecisionRule::apply(Predictions& predictions) const {
  std::vector<std::int32_t>& classes = predictions.classes;
  for (std::size_t row = 0; row < classes.size() && !is_plain(); ++row) {
    if (positive && threshold) {
      const bool reaches = threshold_score(predictions, row, *positive) >= *threshold;
      classes[row] = reaches ? *positive : 1 - *positive;
    } else {
      classes[row] =
          class_for(std::span(predictions.probabilities).subspan(row * costs.size(), costs.size()));
    }
  }
}

double DecisionRule::boundary(bool has_probabilities) const {
  if (!threshold) return 0;
  // A probability rounds to 0 below the first, and to 1 above the second.
  const double log_odds = std::clamp(std::log(*threshold / (1 - *threshold)), -1e300, 36.7);
  return (positive == 1 ? 1 : -1) * (has_probabilities ? log_odds : *threshold);
}

double threshold_score(const Predictions& predictions, std::size_t row, std::int32_t positive) {
  if (!predictions.probabilities.empty()) return predictions.probabilities[(2 * row) + positive];
  return positive == 1 ? predictions.decisions[row] : -predictions.decisions[row];
}

void check_threshold(double threshold, bool has_probabilities) {
  if (has_probabilities ? threshold >= 0 && threshold <= 1 : std::isfinite(threshold)) return;
  fail<ParameterError>(
      "threshold is {}; it must be {}", threshold,
      has_probabilities ? "a probability, from 0 to 1" : "a finite decision value");
}

std::vector<double> costs_by_class(const LabelWeights& costs, std::span<const std::string> labels) {
  if (costs.empty()) return {};
  for (const auto& [label, cost] : costs) {
    if (!std::isfinite(cost) || cost <= 0)
      fail<ParameterError>("costs gives {} to {}; it must be above 0", cost, text::quote(label));
  }
  return data::values_by_class("costs", costs, labels);
}

std::optional<std::int32_t> choose_positive(const data::Targets& targets, std::string_view named) {
  const std::span<const std::string> labels = targets.labels;
  if (labels.size() != 2) {
    if (named.empty()) return std::nullopt;
    fail<ParameterError>("positive applies to a target with two classes; leave it out");
  }
  if (!named.empty()) {
    if (const auto found = data::SpellingIndex(labels).find(named)) return *found;
    fail<ParameterError>("positive is {}; it must be one of the classes, {}", text::quote(named),
                         text::quote_list(labels));
  }
  if (says_yes(labels[0]) != says_yes(labels[1])) return says_yes(labels[0]) ? 0 : 1;
  const std::vector<double> totals = targets.class_totals();
  return totals[0] < totals[1] ? 0 : 1;
}

void write_rule(ByteWriter& out, const DecisionRule& rule) {
  out.number(static_cast<std::uint8_t>(rule.positive.value()));
  out.flag(rule.threshold.has_value());
  out.number(rule.threshold.value_or(0));
}

DecisionRule read_rule(ByteReader& in, bool has_probabilities) {
  DecisionRule rule = {in.choice<std::uint8_t>(1)};
  const bool has_threshold = in.flag();
  const auto threshold = in.number<double>();
  const bool suits =
      has_probabilities ? threshold >= 0 && threshold <= 1 : std::isfinite(threshold);
  in.require(has_threshold ? suits : threshold == 0, "the threshold is out of range");
  if (has_threshold) rule.threshold = threshold;
  return rule;
}

}  // namespace hingewood::model

namespace hingewood {

LabelWeights parse_costs(std::string_view text) {
  if (const auto costs = domain::numbers_by_name(std::string(text))) return *costs;
  fail<ParameterError>("costs is {}; give labels with costs above 0, as in yes=5,no=1",
                       text::quote(text));
}

}  // namespace hingewood
