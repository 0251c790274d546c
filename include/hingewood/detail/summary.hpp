#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "hingewood/model.hpp"
#include "hingewood/tree_model.hpp"

namespace hingewood {

/// The vectors that a kernel is summed over.
struct ExpansionSummary {
  KernelFunction kernel;
  std::size_t vectors = 0;
  bool has_landmarks = false;              ///< In place of support vectors.
  std::vector<std::size_t> by_class = {};  ///< Of support vectors.
  std::size_t cells = 0;                   ///< Zero unless each cell has its own machine.
  double worst_gap = 0;                    ///< Of a cell.

  [[nodiscard]] bool is_approximate() const { return has_landmarks || cells > 0; }
};

struct TreesSummary {
  std::size_t count = 0;
  std::size_t leaves = 0;
  /// Never null. It lives as long as any copy of the model.
  const OutOfBagResults* out_of_bag = nullptr;
  bool is_single = false;  ///< If so, it has these two.
  std::size_t depth = 0;
  double ccp_alpha = 0;
  std::optional<TreeProof> proof = std::nullopt;
};

/// What a model consists of, as `show`, its JSON and the report tell it. What it lacks is empty.
struct Summary {
  std::string title;  ///< Such as "Random forest".
  // The parameters that shaped an SVM's fit, if they are known.
  std::optional<double> C = std::nullopt;
  std::optional<double> nu = std::nullopt;
  std::optional<double> epsilon = std::nullopt;
  std::vector<double> intercepts = {};  ///< On the prepared columns.
  std::optional<ExpansionSummary> expansion = std::nullopt;
  std::optional<TreesSummary> trees = std::nullopt;
  std::optional<FitReport> fit = std::nullopt;  ///< Of all the decision functions together.
  bool gap_is_bound = false;                    ///< Whether the duality gap proves anything.
  bool has_margins = false;  ///< Whether `Model::reports()` counts rows by the margin.
  bool has_rules = false;    ///< Whether `rules` and `path_sentences` apply.
  bool has_influential_rows = false;

  /// That of the `fit`, or of the worst cell.
  [[nodiscard]] double duality_gap() const {
    if (expansion && expansion->cells > 0) return expansion->worst_gap;
    return fit.value_or(FitReport()).duality_gap();
  }
};

Summary summarise(const Model& model);

}  // namespace hingewood
