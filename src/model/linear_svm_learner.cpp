#include "model/linear_svm_learner.hpp"

#include <functional>
#include <utility>

#include "core/fail.hpp"
#include "linear/linear_fit.hpp"
#include "model/background.hpp"
#include "model/calibrate.hpp"
#include "model/svm_bytes.hpp"
#include "model/svm_predictor.hpp"
#include "model/svm_rows.hpp"
#include "model/target_scale.hpp"
#include "svm/calibration.hpp"
#include "svm/row_means.hpp"

namespace hingewood {
namespace {

constexpr std::string_view tag = "LSVM";

class LinearModel final : public SvmPredictor, public SavedBackground {
 public:
  LinearModel(LinearSvm svm, Task task, std::size_t classes, Matrix background, Matrix saved)
      : SvmPredictor({.task = task,
                      .classes = classes,
                      .scheme = Scheme::rest,
                      .calibration = svm.calibration,
                      .background = std::move(background)}),
        SavedBackground{std::move(saved)},
        svm_(std::move(svm)) {}

  void write(ByteWriter& out) const override {
    out.section(tag, [&] {
      out.array<double>(svm_.weights);
      out.array<double>(svm_.intercepts);
      write_reports(out, svm_.reports);
      write_calibration(out, svm_.calibration);
    });
    write_background(out, means);
  }

  [[nodiscard]] std::span<const FitReport> reports() const override { return svm_.reports; }
  [[nodiscard]] const LinearSvm* linear_svm() const override { return &svm_; }

  void decision_values(const Matrix& rows, std::span<double> out,
                       const Context& context) const override {
    linear_decision_values(svm_, rows, out, context);
  }

 private:
  LinearSvm svm_;
};

LinearSvm fit_classifier(const Matrix& rows, const Lesson& lesson, const LinearParams& params,
                         const LinearSvm* start, const Context& context) {
  if (!params.probability || params.loss == Loss::log) {
    LinearSvm svm = fit_linear_classifier(rows, lesson.classes(), params, start, context);
    if (params.loss == Loss::log) svm.calibration = own_probabilities(lesson, svm.reports.size());
    return svm;
  }
  const Calibrator calibrator(
      lesson, rows,
      {.scheme = Scheme::rest, .seed = params.random_state, .time_limit = params.time_limit},
      context);
  LinearSvm svm =
      fit_linear_classifier(rows, lesson.classes(), params, start, calibrator.whole_fit_context());
  const auto fit_fold = [&](const ClassTargets& targets, double seconds, const Context& quiet) {
    LinearParams fold = params;
    fold.class_weight = {};
    fold.time_limit = seconds;
    return Scorer(std::bind_front(linear_decision_values,
                                  fit_linear_classifier(rows, targets, fold, nullptr, quiet)));
  };
  svm.calibration =
      calibrator.calibrate(std::bind_front(linear_decision_values, std::cref(svm)), fit_fold);
  return svm;
}

}  // namespace

std::vector<Sigmoid> own_probabilities(const Lesson& lesson, std::size_t functions) {
  if (functions == 1) return {Sigmoid{}};
  std::vector<Sigmoid> sigmoids(functions, foregone);
  const ClassTargets targets = lesson.classes();
  for (std::size_t row = 0; row < targets.classes.size(); ++row) {
    const auto label = static_cast<std::size_t>(targets.classes[row]);
    if (targets.weight(row) * lesson.class_weights[label] > 0) sigmoids[label] = {};
  }
  return sigmoids;
}

std::unique_ptr<const Predictor> linear_predictor(LinearSvm svm, Task task, std::size_t classes,
                                                  const Matrix& background) {
  return std::make_unique<LinearModel>(std::move(svm), task, classes, background, background);
}

Learnt learn(const LinearParams& given, const Lesson& whole, const Context& context) {
  if (whole.task == Task::outliers) {
    fail<ParameterError>("the linear model does not find outliers; use the model svm");
  }
  SvmRows prepared = scaled_rows(whole, given.scale, given.impute, context);
  const Lesson lesson = prepared.reweighted(whole);
  const LinearParams params =
      with_target_scale(given, lesson.task, {lesson.values, lesson.weights});
  const LinearSvm* start = lesson.start == nullptr ? nullptr : lesson.start->linear_svm();
  LinearSvm svm = lesson.task == Task::classify
                      ? fit_classifier(prepared.rows, lesson, params, start, context)
                      : fit_linear_regressor(prepared.rows, {lesson.values, lesson.weights}, params,
                                             start, context);
  return {std::move(prepared.preparation),
          linear_predictor(std::move(svm), lesson.task, lesson.labels.size(),
                           background_means(pool_rows(prepared.rows, lesson.weights, 1), 1)),
          params};
}

std::unique_ptr<const Predictor> read_predictor(const LinearParams& /*params*/, ByteReader& in,
                                                const ModelShape& shape) {
  const std::size_t functions = shape.classes > 2 ? shape.classes : 1;
  LinearSvm svm;
  in.section(tag, [&](ByteReader& part) {
    svm.weights = part.finite_array();
    svm.intercepts = part.finite_array();
    part.require(shape.task != Task::outliers && svm.intercepts.size() == functions &&
                     svm.weights.size() % functions == 0 &&
                     svm.weights.size() / functions == shape.prepared_width,
                 "the sizes of the SVM disagree");
    svm.reports = read_reports(part, functions);
    svm.calibration = read_calibration(part, shape, functions);
  });
  Matrix mean = read_background(in, shape.prepared_width);
  const bool hides_rows = in.version() > 1 || shape.training_rows >= least_rows_in_mean;
  Matrix saved = hides_rows || mean.rows() == 0 ? mean : origin_like(mean);
  return std::make_unique<LinearModel>(std::move(svm), shape.task, shape.classes, std::move(mean),
                                       std::move(saved));
}

}  // namespace hingewood
