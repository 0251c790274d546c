#pragma once

#include <string>

#include "hingewood/tuning.hpp"
#include "select/cv_scorer.hpp"

namespace hingewood::select {

/// With more rows, a search among exact kernel fits may take hours.
constexpr std::size_t most_rows_for_exact_search = 50'000;

struct LargeSvm {
  Model model;
  std::string remark;  ///< Which approximation it is, and why.
};

/// Tunes an SVM with cells. If landmarks beat it on the first fold it tunes those too, and keeps
/// the better. `options` give the scorer's folds and metric.
LargeSvm tune_large_svm(const CvScorer& scorer, SvmParams params, TuneOptions options,
                        const Context& context);

}  // namespace hingewood::select
