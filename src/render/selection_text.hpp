#pragma once

#include <string>

#include "hingewood/detail/text_layout.hpp"
#include "hingewood/metrics.hpp"

namespace hingewood::render {

/// Each score beside its baseline, with its interval or its spread over the folds.
std::string score_listing(const Evaluation& evaluation);

std::string confusion_listing(const Evaluation& evaluation);

// These are empty unless the model was tuned.

TextRows tuning_summary(const Model& model);
std::string advice_paragraph(const Model& model);
std::string trial_listing(const Model& model);

std::string class_listing(const Evaluation& evaluation);
std::string worst_listing(const Evaluation& evaluation);

/// A line of the main scores for each group.
std::string group_listing(const Evaluation& evaluation);

/// The positive class, and any threshold, costs and ranges.
TextRows rule_summary(const Model& model);

}  // namespace hingewood::render
