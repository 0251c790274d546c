#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hingewood/comparison.hpp"
#include "hingewood/drift.hpp"
#include "hingewood/information.hpp"
#include "hingewood/metrics.hpp"
#include "hingewood/model.hpp"

namespace hingewood::cli {

/// For each of several targets, by its name.
using TargetEvaluations = std::vector<std::pair<std::string, Evaluation>>;

struct Training {
  Model model;
  double seconds = 0;  ///< Preparing the rows and fitting; not reading or saving.
  bool task_inferred = false;
  std::optional<Evaluation> holdout = {};
  TargetEvaluations holdouts = {};
  std::string saved_to = {};
};

struct ComparisonResult {
  Comparison comparison;
  bool task_inferred = false;
  std::string saved_to = {};
};

// Each result for people, and for scripts.

std::string as_text(const Inspection& inspection);
std::string as_text(const Drift& drift);
std::string as_text(const Training& training);
std::string as_text(const Evaluation& evaluation);
std::string as_text(const TargetEvaluations& evaluations);
std::string as_text(const CrossValidation& validation);
std::string as_text(const ComparisonResult& result);
std::string as_text(const Model& model);

std::string as_json(const Inspection& inspection);
std::string as_json(const Drift& drift);
std::string as_json(const Training& training);
std::string as_json(const Evaluation& evaluation);
std::string as_json(const TargetEvaluations& evaluations);
std::string as_json(const CrossValidation& validation);
std::string as_json(const ComparisonResult& result);
std::string as_json(const Model& model);

}  // namespace hingewood::cli
