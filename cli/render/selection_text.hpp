#pragma once

#include <string>

#include "hingewood/metrics.hpp"
#include "render/text_layout.hpp"

namespace hingewood::cli {

/// Each score beside its baseline, with its interval or its spread over the folds.
std::string score_listing(const Evaluation& evaluation);

std::string confusion_listing(const Evaluation& evaluation);

// These are empty unless the model was tuned.

TextRows tuning_summary(const Model& model);
std::string advice_paragraph(const Model& model);
std::string trial_listing(const Model& model);

/// A line of the main scores for each group.
std::string group_listing(const Evaluation& evaluation);

/// The positive class, and any threshold, costs and ranges.
TextRows rule_summary(const Model& model);

}  // namespace hingewood::cli
