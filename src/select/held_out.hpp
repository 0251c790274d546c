#pragma once

#include <cstddef>
#include <vector>

#include "hingewood/cross_validation.hpp"

/// Predictions for the training rows by models, or trees, that did not learn from them.
namespace hingewood::select {

struct HeldOut {
  std::vector<std::size_t> rows;
  Predictions predictions;  ///< With the model's probabilities, or else per-class decision values.
  std::vector<double> uncertainties;  ///< For a `conformal` model; see model/conformal.hpp.

  /// Whether the rows have nearly all of the examples' weight. Heavy ones are seldom out of bag.
  [[nodiscard]] bool stands_for(const Examples& examples) const;
};

bool is_conformal(const Params& params);

/// `model` is a forest with `oob_score`, just fitted on the examples.
HeldOut score_out_of_bag(const Model& model, const Examples& examples, const Context& context);

/// Fits the model's parameters again on each fold. Throws if a fit fails.
HeldOut score_out_of_fold(const Model& model, const Examples& examples, const FoldOptions& options,
                          const Context& context);

/// The same for any parameters. An SVM has probabilities only by those of its `whole` fit.
HeldOut score_out_of_fold(Params params, const Examples& examples, std::span<const Split> folds,
                          const Context& context, const Model* whole = nullptr);

}  // namespace hingewood::select
