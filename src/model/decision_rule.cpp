#include "model/decision_rule.hpp"

#include <cmath>

#include "core/fail.hpp"
#include "core/order_statistics.hpp"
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
  if (!positive || !threshold) return argmax<std::int32_t>(probabilities);
  return probabilities[*positive] >= *threshold ? *positive : 1 - *positive;
}

double DecisionRule::boundary() const {
  if (!threshold) return 0;
  return (positive == 1 ? 1 : -1) * std::log(*threshold / (1 - *threshold));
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
  in.require(has_threshold ? has_probabilities && threshold > 0 && threshold < 1 : threshold == 0,
             "the threshold is no probability");
  if (has_threshold) rule.threshold = threshold;
  return rule;
}

}  // namespace hingewood::model
