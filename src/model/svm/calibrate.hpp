#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/deadline.hpp"
#include "model/learner.hpp"
#include "model/svm/svm_model.hpp"

namespace hingewood::model {

/// Writes a fitted classifier's decision values for prepared rows, row-major.
using Scorer = std::function<void(const Matrix& rows, std::span<double> out, const Context&)>;

/// Fits the classifier again within `seconds`. The targets' weights include the class weights.
using FoldFitter = std::function<Scorer(const data::Targets&, double seconds, const Context&)>;

/// Fits a classifier's sigmoids to the decision values that rows get while they are held out.
class Calibrator {
 public:
  struct Settings {
    Multiclass scheme;
    std::int64_t seed;
    double time_limit;  ///< From now, for the fit on all rows and the folds together.
    bool rows_are_kernel = false;
  };

  /// The data, its prepared `rows` and the context must outlive it.
  Calibrator(const TrainingData& training, const Matrix& rows, Settings settings,
             const Context& context)
      : training_(&training),
        rows_(&rows),
        settings_(settings),
        deadline_(settings.time_limit),
        context_(&context) {}

  /// For the fit on all rows, which is the first part of the progress.
  [[nodiscard]] Context whole_fit_context() const { return stage_context(0); }

  [[nodiscard]] std::vector<Sigmoid> calibrate(const Scorer& whole,
                                               const FoldFitter& fit_fold) const;

 private:
  [[nodiscard]] Context stage_context(std::size_t stage) const;

  const TrainingData* training_;
  const Matrix* rows_;
  Settings settings_;
  Deadline deadline_;
  const Context* context_;
};

/// The decision values of the log loss are log odds already.
std::vector<Sigmoid> own_probabilities(const TrainingData& training, std::size_t functions);

}  // namespace hingewood::model
