#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hingewood/comparison.hpp"
#include "hingewood/counterfactual.hpp"
#include "hingewood/drift.hpp"
#include "hingewood/explain.hpp"
#include "hingewood/information.hpp"
#include "hingewood/metrics.hpp"
#include "hingewood/model.hpp"

/// Results as text and as JSON, which the command prints and Python shows.
namespace hingewood::render {

/// For each of several targets, by its name.
using TargetEvaluations = std::vector<std::pair<std::string, Evaluation>>;

struct Training {
  Model model;
  double seconds = 0;  ///< Preparing the rows and fitting; not reading or saving.
  bool task_inferred = false;
  std::optional<Evaluation> holdout = {};
  TargetEvaluations holdouts = {};
  std::string saved_to = {};
  /// Of a model that was trained like an earlier one.
  std::optional<std::vector<std::string>> differences = {};
};

/// Some rows of a file, with any kept columns in `Source::verbatim`. All must outlive it.
struct ChosenRows {
  const Model* model;
  const Table* table;
  std::vector<std::size_t> numbers;  ///< Each row's, counted from 0 in the file.
};

struct ExplainedRows : ChosenRows {
  const Explanation* explanation;
  Decisions decisions;
  Context context;  ///< For the predictions, paths and influential rows.
};

struct WhatIfs : ChosenRows {
  std::string to;
  std::vector<Counterfactual> answers = {};
};

struct Importances {
  std::size_t rows = 0;
  std::vector<Importance> columns;
};

struct ColumnEffect {
  Effect effect;
  std::vector<std::string> titles;  ///< Of the outputs.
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
std::string as_text(const ExplainedRows& rows);
std::string as_text(const WhatIfs& rows);
std::string as_text(const Importances& importances);
std::string as_text(const ColumnEffect& column);

std::string as_json(const Inspection& inspection);
std::string as_json(const Drift& drift);
std::string as_json(const Training& training);
std::string as_json(const Evaluation& evaluation);
std::string as_json(const TargetEvaluations& evaluations);
std::string as_json(const CrossValidation& validation);
std::string as_json(const ComparisonResult& result);
std::string as_json(const Model& model);
std::string as_json(const ExplainedRows& rows);
std::string as_json(const WhatIfs& rows);
std::string as_json(const Importances& importances);
std::string as_json(const ColumnEffect& column);

/// What a permutation importance measures, such as "Fall in AUROC".
std::string importance_title(std::optional<Metric> metric);

}  // namespace hingewood::render
