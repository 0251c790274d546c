#include "model/decision_rule.hpp"

#include <array>
#include <cmath>

#include "core/fail.hpp"
#include "core/order_statistics.hpp"
#include "data/spelling.hpp"

namespace hingewood {
namespace {

bool says_yes(std::string_view label) {
  return label_value(label) == 1 || equal_ignoring_case(label, "yes") ||
         equal_ignoring_case(label, "true");
}

}  // namespace

std::int32_t DecisionRule::class_for(std::span<const double> probabilities) const {
  if (!positive || !threshold) return place_of_highest<std::int32_t>(probabilities);
  return probabilities[*positive] >= *threshold ? *positive : 1 - *positive;
}

double DecisionRule::boundary() const {
  if (!threshold) return 0;
  return (positive == 1 ? 1 : -1) * std::log(*threshold / (1 - *threshold));
}

std::optional<std::int32_t> choose_positive(const ClassTargets& targets, std::string_view named) {
  const std::span<const std::string> labels = targets.labels;
  if (labels.size() != 2) {
    if (named.empty()) return std::nullopt;
    fail<ParameterError>("positive applies to a target with two classes; leave it out");
  }
  if (!named.empty()) {
    if (const auto found = SpellingIndex(labels).find(named)) return *found;
    fail<ParameterError>("positive is {}; it must be one of the classes, {}", quote(named),
                         quote_list(labels));
  }
  if (says_yes(labels[0]) != says_yes(labels[1])) return says_yes(labels[0]) ? 0 : 1;
  std::array<double, 2> totals{};
  for (std::size_t row = 0; row < targets.classes.size(); ++row) {
    const auto label = static_cast<std::size_t>(targets.classes[row]);
    if (label < totals.size()) totals.at(label) += targets.weight(row);
  }
  return totals[0] < totals[1] ? 0 : 1;
}

void write_rule(ByteWriter& out, const DecisionRule& rule) {
  out.number(static_cast<std::uint8_t>(rule.positive.value()));
  out.number<std::uint8_t>(rule.threshold ? 1 : 0);
  out.number(rule.threshold.value_or(0));
}

DecisionRule read_rule(ByteReader& in, bool has_probabilities) {
  DecisionRule rule = {in.choice<std::uint8_t>(1)};
  const bool has_threshold = in.flag();
  const auto threshold = in.number<double>();
  in.require(has_threshold ? has_probabilities && threshold > 0 && threshold < 1 : threshold == 0,
             "the threshold is no probability");
  if (has_threshold) rule.threshold = threshold;
  return rule;
}

}  // namespace hingewood
