#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hingewood/examples.hpp"
#include "hingewood/split.hpp"

namespace hingewood {

/// One candidate, fitted on one fold's training rows.
struct FoldFit {
  std::size_t candidate = 0;
  std::size_t fold = 0;
  std::string error = {};  ///< Why the fit failed. If it is empty, the rest is filled in.
  std::vector<std::string> warnings = {};
  bool converged = true;
  Predictions held_out = {};                          ///< In the order of the fold's list.
  Predictions training = {};                          ///< Likewise, if they were asked for.
  std::vector<std::string> prediction_warnings = {};  ///< Such as of a category unseen in the fold.
  double fit_seconds = 0;
  double predict_seconds = 0;
  std::optional<Model> model = std::nullopt;  ///< If it was asked for.
};

struct CrossFitOptions {
  /// What to add to the predictions, where a candidate has it.
  Extras extras = {};
  bool predicts_training = false;
  /// In seconds. After it, fits are stopped and not reported, except the first candidate's.
  double time_limit = std::numeric_limits<double>::infinity();
  bool gives_models = false;
};

/// Fits every candidate on every fold, and hands each result to `receive`: in any order and on any
/// thread, but never two at once. A row may be listed more than once, and then counts as often.
///
/// Encoding, imputation and scaling are fitted on each fold's training rows. SVMs that differ only
/// in C start from one another, and share kernel values within `cache_size` where those are costly.
/// The results are those of independent fits, within the solvers' tolerance, for any thread count.
void cross_fit(const Examples& examples, std::span<const Params> candidates,
               std::span<const Split> folds, const CrossFitOptions& options,
               const std::function<void(FoldFit)>& receive, const Context& context = {});

}  // namespace hingewood
