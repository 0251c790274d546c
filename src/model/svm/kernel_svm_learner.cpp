#include "model/learner.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "model/parts.hpp"
#include "model/svm/background.hpp"
#include "model/svm/calibrate.hpp"
#include "model/svm/shared_kernel.hpp"
#include "model/svm/svm_rows.hpp"
#include "model/svm/target_scale.hpp"
#include "svm/approximate/landmark_fit.hpp"
#include "svm/classifier.hpp"
#include "svm/local/cell_choice.hpp"
#include "svm/local/local_fit.hpp"
#include "svm/long_fit.hpp"
#include "svm/outlier_defaults.hpp"
#include "svm/route_trial.hpp"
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

Scorer scorer_of(svm::LocalSvm svm) {
  return std::bind_front(&LocalModel::decision_values,
                         std::make_shared<LocalModel>(std::move(svm), Task::classify, SvmParams()));
}

/// Calls `fit(targets, params, is_fold, context)` on all the rows, and for probabilities on folds.
template <class Fit>
auto fit_and_calibrate(const Matrix& rows, const TrainingData& training, const SvmParams& params,
                       const Context& context, const Fit& fit) {
  if (training.task != Task::classify || !params.probability)
    return fit(training.targets, params, false, context);
  const Calibrator calibrator(training, rows,
                              {.scheme = Multiclass::one_vs_one,
                               .seed = params.random_state,
                               .time_limit = params.time_limit,
                               .rows_are_kernel = params.kernel == Kernel::precomputed},
                              context);
  auto svm = fit(training.targets, params, false, calibrator.whole_fit_context());
  const auto fit_fold = [&](const data::Targets& targets, double seconds, const Context& quiet) {
    SvmParams fold = params;
    fold.gamma = svm.kernel.gamma;
    fold.class_weight = {};
    fold.time_limit = seconds;
    if (params.nu) fold.nu = feasible_nu(*params.nu, targets);
    return scorer_of(fit(targets, fold, true, quiet));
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

/// Exact, or with landmarks.
KernelSvm fit_one_machine(const SvmRows& prepared, const TrainingData& training,
                          const SvmParams& params, const Context& context) {
  const Matrix& rows = prepared.rows;
  svm::WarmStart given(training.start == nullptr ? nullptr : training.start->kernel_svm());
  if (training.kernel != nullptr && training.kernel->suits(prepared.preparation))
    given.matrix = training.kernel->matrix.get();
  if (training.memory != nullptr) given.memory = &training.memory->solver;
  const auto fit = [&](const data::Targets& targets, const SvmParams& own, bool is_fold,
                       const Context& told) {
    const svm::WarmStart start = is_fold ? nullptr : given;
    if (own.n_landmarks) return svm::fit_with_landmarks(rows, targets, own, start.svm, told);
    if (training.task == Task::outliers)
      return svm::fit_one_class(rows, targets.weights, own, start, told);
    return training.task == Task::regress
               ? svm::fit_kernel_regressor(rows, targets, own, start, told)
               : svm::fit_kernel_classifier(rows, targets, own, start, told);
  };
  const auto suits_landmarks = [&] {
    return svm::landmarks_beat_cells(rows, training.targets, params, context.quiet());
  };
  return fit_and_calibrate(
      rows, training, params,
      svm::watch_for_long_fit(params, training.task, size_of(rows, training.targets.weights),
                              suits_landmarks, context),
      fit);
}

svm::LocalSvm fit_cells(const SvmRows& prepared, const TrainingData& training,
                        const SvmParams& params, const Context& context) {
  const auto* start = training.start == nullptr
                          ? nullptr
                          : std::get_if<LocalModel>(training.start->parts().fitted.get());
  const auto fit = [&](const data::Targets& targets, const SvmParams& own, bool is_fold,
                       const Context& told) {
    return svm::fit_local_svm(prepared.rows, targets, own,
                              start == nullptr || is_fold ? nullptr : &start->svm(), told);
  };
  return fit_and_calibrate(prepared.rows, training, params, context, fit);
}

}  // namespace

void check_kernel_classes(std::size_t count) {
  if (count <= most_kernel_classes) return;
  fail("the target has {} classes, and a kernel SVM takes at most {}; choose another column", count,
       most_kernel_classes);
}

FitResult learn(const SvmParams& given, const TrainingData& whole, const Context& context) {
  check_kernel_classes(whole.targets.labels.size());
  if (given.cell_size) svm::check_cell_params(given, whole.task);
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
  // A fold's model, which has a memory, is never explained.
  const std::size_t means = precomputed || training.memory != nullptr
                                ? 0
                                : static_cast<std::size_t>(params.background_rows);
  const Matrix background = background_means(
      pool_rows(prepared.rows, training.targets.weights, means), means, training.input->schema());
  const auto result = [&]<class Kind>(std::type_identity<Kind>, auto svm) -> FitResult {
    prepared.rows = Matrix();  // Freed before the predictor takes memory, unless a path needs it.
    return {std::move(prepared.preparation),
            make_fitted<Kind>(std::move(svm), training.task, params, Background{background}),
            params};
  };
  const auto rows = static_cast<double>(size_of(prepared.rows, training.targets.weights).rows);
  if (params.cell_size && svm::fills_two_cells(rows, params))
    return result(std::type_identity<LocalModel>(), fit_cells(prepared, training, params, context));
  return result(std::type_identity<KernelModel>(),
                fit_one_machine(prepared, training, params, context));
}

FittedPtr read_fitted(const SvmParams& params, ByteReader& in, const ModelShape& shape) {
  if (is_at_local_svm(in)) {
    svm::LocalSvm svm = read_local_svm(in, params, shape);
    return make_fitted<LocalModel>(std::move(svm), shape.task, params,
                                   Background{read_background(in, shape.prepared_width)});
  }
  KernelSvm svm = read_kernel_svm(in, params, shape);
  const Matrix background = read_background(in, shape.prepared_width);
  return make_fitted<KernelModel>(
      std::move(svm), shape.task, params,
      Background{background,
                 in.version() == 1 ? background_means(background, *shape.schema) : background});
}

}  // namespace hingewood::model
