#include "model/learner.hpp"

#include <functional>
#include <utility>

#include "core/fail.hpp"
#include "linear/linear_fit.hpp"
#include "model/svm/background.hpp"
#include "model/svm/calibrate.hpp"
#include "model/svm/svm_rows.hpp"
#include "model/svm/target_scale.hpp"
#include "svm/approximate/row_means.hpp"

namespace hingewood::model {
namespace {

LinearSvm fit_classifier(const Matrix& rows, const TrainingData& training,
                         const LinearParams& params, const LinearSvm* start,
                         const Context& context) {
  if (!params.probability || params.loss == Loss::log) {
    LinearSvm svm = linear::fit_linear_classifier(rows, training.targets, params, start, context);
    if (params.loss == Loss::log) svm.calibration = own_probabilities(training, svm.reports.size());
    return svm;
  }
  const Calibrator calibrator(training, rows,
                              {.scheme = Multiclass::one_vs_rest,
                               .seed = params.random_state,
                               .time_limit = params.time_limit},
                              context);
  LinearSvm svm = linear::fit_linear_classifier(rows, training.targets, params, start,
                                                calibrator.whole_fit_context());
  const auto fit_fold = [&](const data::Targets& targets, double seconds, const Context& quiet) {
    LinearParams fold = params;
    fold.class_weight = {};
    fold.time_limit = seconds;
    return Scorer(
        std::bind_front(linear::linear_decision_values,
                        linear::fit_linear_classifier(rows, targets, fold, nullptr, quiet)));
  };
  svm.calibration = calibrator.calibrate(
      std::bind_front(linear::linear_decision_values, std::cref(svm)), fit_fold);
  return svm;
}

}  // namespace

FitResult learn(const LinearParams& given, const TrainingData& whole, const Context& context) {
  if (whole.task == Task::outliers) {
    fail<ParameterError>("the linear model does not find outliers; use the model svm or forest");
  }
  if (whole.start != nullptr && given.multi_class == MultiClass::crammer_singer)
    fail<ParameterError>("a warm start does not apply to crammer_singer; leave it out");
  SvmRows prepared = scaled_rows(whole, given.scale, given.impute, context);
  const TrainingData training = prepared.reweighted(whole);
  const LinearParams params = with_target_scale(given, training.task, training.targets);
  const LinearSvm* start = training.start == nullptr ? nullptr : training.start->linear_svm();
  LinearSvm svm =
      training.task == Task::classify
          ? fit_classifier(prepared.rows, training, params, start, context)
          : linear::fit_linear_regressor(prepared.rows, training.targets, params, start, context);
  return {std::move(prepared.preparation),
          make_fitted<LinearModel>(
              std::move(svm), training.task, training.targets.labels.size(), params,
              Background{background_means(pool_rows(prepared.rows, training.targets.weights, 1), 1,
                                          training.input->schema())}),
          params};
}

FittedPtr read_fitted(const LinearParams& params, ByteReader& in, const ModelShape& shape) {
  LinearSvm svm = read_linear_svm(in, shape);
  Matrix mean = read_background(in, shape.prepared_width);
  const bool hides_rows = in.version() > 1 || shape.training_rows >= svm::least_rows_in_mean;
  Matrix saved = hides_rows || mean.rows() == 0 ? mean : origin_like(mean);
  return make_fitted<LinearModel>(std::move(svm), shape.task, shape.classes, params,
                                  Background{std::move(mean), std::move(saved)});
}

}  // namespace hingewood::model
