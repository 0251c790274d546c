#pragma once

#include "hingewood/examples.hpp"
#include "hingewood/metrics.hpp"
#include "model/decision_rule.hpp"

/// The decision rule that a user's costs, recall or precision ask for.
namespace hingewood::select {

/// Whether two classes would need a threshold to be chosen.
inline bool chooses_threshold(const RuleOptions& rule) {
  return !rule.is_empty() && !rule.threshold;
}

/// Throws `ParameterError` unless the examples' rule and `conformal` suit them.
void check_rule(const Examples& examples, const Params& params);

Params with_probabilities(Params params);

/// Over two classes, costs weigh probabilities, so the model gets those.
Params params_for_rule(const Examples& examples, const Params& params);

/// `held_out` has scores for the rows of `truth` from models that did not learn from them.
/// Throws, with what can be reached, if no threshold meets the options.
model::DecisionRule choose_rule(const RuleOptions& options, const Truth& truth,
                                const Predictions& held_out, const Context& context);

/// A tree has other leaves than those of its folds, and a threshold that misses a minimum even on
/// its own rows cannot meet it on new ones. This moves such a threshold.
void suit_to_leaves(model::DecisionRule& rule, const Model& tree, const Examples& examples,
                    const Context& context);

}  // namespace hingewood::select
