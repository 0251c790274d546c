#include "model/learner.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "model/svm/background.hpp"
#include "model/svm/calibrate.hpp"
#include "model/svm/shared_kernel.hpp"
#include "model/svm/svm_rows.hpp"
#include "model/svm/target_scale.hpp"
#include "svm/approximate/landmark_fit.hpp"
#include "svm/classifier.hpp"
#include "svm/long_fit.hpp"
#include "svm/outlier_defaults.hpp"
#include "svm/single_machine.hpp"
#include "text/messages.hpp"

namespace hingewood::model {
namespace {

void check_kernel_matrix(const SvmParams& params, const Schema& schema) {
  if (params.scale != Scaling::automatic && params.scale != Scaling::none) {
    fail<ParameterError>("scale does not apply to the precomputed kernel; leave it out");
  }
  for (const Feature& feature : schema.features) {
    if (feature.kind == ColumnKind::categorical) {
      fail("column {} holds categories, but a precomputed kernel is all numbers; drop it",
           text::quote(feature.name));
    }
  }
}

/// A fold may leave a class too light for the nu that suited all the rows.
double feasible_nu(double nu, const data::Targets& targets) {
  std::vector<double> totals = targets.class_totals();
  std::erase(totals, 0.0);
  const auto [lightest, heaviest] = std::ranges::minmax(totals);
  return std::min(nu, 0.999 * 2 * lightest / (lightest + heaviest));
}

Scorer scorer_of(const KernelSvm& svm) {
  return std::bind_front(&svm::KernelPredictor::decision_values, svm::KernelPredictor(svm));
}

KernelSvm fit_classes(const Matrix& rows, const data::Targets& targets, const SvmParams& params,
                      const svm::WarmStart& start, const Context& context) {
  if (!params.n_landmarks) return svm::fit_kernel_classifier(rows, targets, params, start, context);
  return svm::fit_with_landmarks(rows, targets, params, start.svm, context);
}

KernelSvm fit_classifier(const Matrix& rows, const TrainingData& training, const SvmParams& params,
                         const svm::WarmStart& start, const Context& context) {
  if (!params.probability) return fit_classes(rows, training.targets, params, start, context);
  const Calibrator calibrator(training, rows,
                              {.scheme = Multiclass::one_vs_one,
                               .seed = params.random_state,
                               .time_limit = params.time_limit,
                               .rows_are_kernel = params.kernel == Kernel::precomputed},
                              context);
  KernelSvm svm =
      fit_classes(rows, training.targets, params, start, calibrator.whole_fit_context());
  const auto fit_fold = [&](const data::Targets& targets, double seconds, const Context& quiet) {
    SvmParams fold = params;
    fold.gamma = svm.kernel.gamma;
    fold.class_weight = {};
    fold.time_limit = seconds;
    if (params.nu) fold.nu = feasible_nu(*params.nu, targets);
    return scorer_of(fit_classes(rows, targets, fold, nullptr, quiet));
  };
  svm.calibration = calibrator.calibrate(scorer_of(svm), fit_fold);
  return svm;
}

svm::FitSize size_of(const Matrix& rows, std::span<const double> weights) {
  return {
      .rows = rows.rows() - static_cast<std::size_t>(std::ranges::count(weights, 0.0)),
      .cells_per_row = static_cast<double>(rows.stored_count()) / static_cast<double>(rows.rows()),
      .threads = thread_count()};
}

KernelSvm fit_svm(const Matrix& rows, const TrainingData& training, const SvmParams& params,
                  const svm::WarmStart& start, const Context& context) {
  if (training.task == Task::classify)
    return fit_classifier(rows, training, params, start, context);
  if (params.n_landmarks)
    return svm::fit_with_landmarks(rows, training.targets, params, start.svm, context);
  return training.task == Task::regress
             ? svm::fit_kernel_regressor(rows, training.targets, params, start, context)
             : svm::fit_one_class(rows, training.targets.weights, params, start, context);
}

}  // namespace

void check_kernel_classes(std::size_t count) {
  if (count <= most_kernel_classes) return;
  fail("the target has {} classes, and a kernel SVM takes at most {}; choose another column", count,
       most_kernel_classes);
}

FitResult learn(const SvmParams& given, const TrainingData& whole, const Context& context) {
  check_kernel_classes(whole.targets.labels.size());
  if (given.n_landmarks) svm::check_landmark_params(given, whole.task);
  const bool precomputed = given.kernel == Kernel::precomputed;
  if (given.scale == Scaling::rank && given.kernel == Kernel::linear)
    fail<ParameterError>(
        "the scale rank would bend a linear kernel's equation; use another, or rbf");
  if (precomputed) check_kernel_matrix(given, whole.input->schema());
  SvmRows prepared = precomputed ? unchanged_rows(whole, context)
                                 : scaled_rows(whole, given.scale, given.impute, context);
  const bool follows_path = whole.memory != nullptr && whole.start != nullptr;
  if (!precomputed && given.scale == Scaling::none && !follows_path)
    warn_of_wild_cells(whole, context);
  const TrainingData training = prepared.reweighted(whole);
  SvmParams params = with_target_scale(given, training.task, training.targets);
  if (training.task == Task::outliers && !params.nu)
    params = svm::with_outlier_defaults(params, prepared.rows, training.targets.weights, context);
  svm::WarmStart start(training.start == nullptr ? nullptr : training.start->kernel_svm());
  if (training.kernel != nullptr && training.kernel->suits(prepared.preparation))
    start.matrix = training.kernel->matrix.get();
  if (training.memory != nullptr) start.memory = &training.memory->solver;
  const Context watched = svm::watch_for_long_fit(
      params, training.task, size_of(prepared.rows, training.targets.weights), context);
  KernelSvm svm = fit_svm(prepared.rows, training, params, start, watched);
  // A fold's model, which has a memory, is never explained.
  const std::size_t means = precomputed || training.memory != nullptr
                                ? 0
                                : static_cast<std::size_t>(params.background_rows);
  const Matrix background = background_means(
      pool_rows(prepared.rows, training.targets.weights, means), means, training.input->schema());
  prepared.rows = Matrix();  // Freed before the predictor takes memory, unless a path needs it.
  return {std::move(prepared.preparation),
          make_fitted<KernelModel>(std::move(svm), training.task, params, Background{background}),
          params};
}

FittedPtr read_fitted(const SvmParams& params, ByteReader& in, const ModelShape& shape) {
  KernelSvm svm = read_kernel_svm(in, params, shape);
  const Matrix background = read_background(in, shape.prepared_width);
  return make_fitted<KernelModel>(
      std::move(svm), shape.task, params,
      Background{background,
                 in.version() == 1 ? background_means(background, *shape.schema) : background});
}

}  // namespace hingewood::model
