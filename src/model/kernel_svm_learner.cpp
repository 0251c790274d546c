#include "model/kernel_svm_learner.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "data/spelling.hpp"
#include "model/background.hpp"
#include "model/calibrate.hpp"
#include "model/matrix_bytes.hpp"
#include "model/shared_kernel.hpp"
#include "model/svm_bytes.hpp"
#include "model/svm_predictor.hpp"
#include "model/svm_rows.hpp"
#include "model/target_scale.hpp"
#include "svm/classifier.hpp"
#include "svm/kernel_predictor.hpp"
#include "svm/landmark_fit.hpp"
#include "svm/long_fit.hpp"
#include "svm/outlier_defaults.hpp"
#include "svm/single_machine.hpp"

namespace hingewood {
namespace {

constexpr std::string_view tag = "KSVM";

void write_svm(ByteWriter& out, const KernelSvm& svm) {
  out.number(svm.kernel.kind);
  out.number(svm.kernel.gamma);
  out.number<std::int32_t>(svm.kernel.degree);
  out.number(svm.kernel.coef0);
  write_matrix(out, svm.support_vectors);
  out.array<std::size_t>(svm.support);
  out.array<std::size_t>(svm.support_counts);
  out.array<double>(svm.coefficients);
  out.array<double>(svm.intercepts);
  write_reports(out, svm.reports);
  write_calibration(out, svm.calibration);
  out.number<std::uint8_t>(svm.needs_double ? 1 : 0);
}

KernelSvm read_svm(ByteReader& in, const ModelShape& shape) {
  // A braced list is evaluated in order.
  KernelSvm svm = {.kernel = {in.choice(Kernel::precomputed), in.number<double>(),
                              in.number<std::int32_t>(), in.number<double>()},
                   .support_vectors = read_matrix(in),
                   .support = in.array<std::size_t>(),
                   .support_counts = in.array<std::size_t>(),
                   .coefficients = in.finite_array(),
                   .intercepts = in.finite_array(),
                   .reports = {}};
  svm.reports = read_reports(in, svm.intercepts.size());
  svm.calibration = read_calibration(in, shape, svm.intercepts.size());
  svm.needs_double = in.flag();
  return svm;
}

bool sizes_agree(const KernelSvm& svm, const ModelShape& shape) {
  const std::size_t vectors = svm.support_vectors.rows();
  const std::size_t from_rows = svm.has_landmarks ? 0 : vectors;
  std::size_t counted = 0;
  for (const std::size_t count : svm.support_counts) {
    if (count > vectors - counted) return false;
    counted += count;
  }
  // A model from a LIBSVM file has no training rows, and numbers its vectors by their lines.
  const std::size_t rows = svm.kernel.kind == Kernel::precomputed
                               ? shape.prepared_width
                               : (shape.training_rows == 0 ? vectors : shape.training_rows);
  const bool classifies = shape.task == Task::classify;
  const std::size_t lines = classifies ? shape.classes - 1 : 1;
  return counted == from_rows && svm.support.size() == from_rows &&
         shape.classes <= most_kernel_classes &&
         svm.support_vectors.columns() == shape.prepared_width &&
         svm.support_counts.size() == (classifies ? shape.classes : 1) &&
         vectors <= svm.coefficients.size() &&
         svm.coefficients.size() == (svm.has_landmarks ? svm.intercepts.size() : lines) * vectors &&
         svm.intercepts.size() == lines * (lines + 1) / 2 &&
         std::ranges::all_of(svm.support, [&](auto row) { return row < rows; });
}

bool landmarks_agree(const KernelSvm& svm, const SvmParams& params, const ModelShape& shape) try {
  check_landmark_params(params, shape.task);
  const std::size_t count = svm.support_vectors.rows();
  return count > 0 && std::cmp_less_equal(count, *params.n_landmarks) &&
         count <= shape.training_rows;
} catch (const ParameterError&) {
  return false;
}

class KernelModel final : public SvmPredictor, public SavedBackground {
 public:
  KernelModel(KernelSvm svm, Task task, const SvmParams& params, Matrix background, Matrix saved)
      : SvmPredictor({.task = task,
                      .classes = svm.support_counts.size(),
                      .scheme = Scheme::pairs,
                      .break_ties = params.break_ties,
                      .calibration = svm.calibration,
                      .background = std::move(background)}),
        SavedBackground{std::move(saved)},
        svm_(std::move(svm)),
        machines_(svm_) {}

  void write(ByteWriter& out) const override {
    out.section(tag, [&] { write_svm(out, svm_); });
    write_background(out, means);
  }

  [[nodiscard]] std::span<const FitReport> reports() const override { return svm_.reports; }
  [[nodiscard]] const KernelSvm* kernel_svm() const override { return &svm_; }

  void decision_values(const Matrix& rows, std::span<double> out,
                       const Context& context) const override {
    machines_.decision_values(rows, out, context);
  }

 private:
  KernelSvm svm_;
  KernelPredictor machines_;
};

void check_kernel_matrix(const SvmParams& params, const Schema& schema) {
  if (params.scale != Scaling::automatic && params.scale != Scaling::none) {
    fail<ParameterError>("scale does not apply to the precomputed kernel; leave it out");
  }
  for (const Feature& feature : schema.features) {
    if (feature.kind == ColumnKind::categorical) {
      fail("column {} holds categories, but a precomputed kernel is all numbers; drop it",
           quote(feature.name));
    }
  }
}

/// A fold may leave a class too light for the nu that suited all the rows.
double feasible_nu(double nu, const ClassTargets& targets) {
  std::vector<double> totals(targets.labels.size());
  for (std::size_t row = 0; row < targets.classes.size(); ++row) {
    totals[static_cast<std::size_t>(targets.classes[row])] += targets.weight(row);
  }
  std::erase(totals, 0.0);
  const auto [lightest, heaviest] = std::ranges::minmax(totals);
  return std::min(nu, 0.999 * 2 * lightest / (lightest + heaviest));
}

Scorer scorer_of(const KernelSvm& svm) {
  return std::bind_front(&KernelPredictor::decision_values, KernelPredictor(svm));
}

KernelSvm fit_classes(const Matrix& rows, const ClassTargets& targets, const SvmParams& params,
                      const HeadStart& start, const Context& context) {
  if (!params.n_landmarks) return fit_kernel_classifier(rows, targets, params, start, context);
  return fit_with_landmarks(rows, {.classes = targets.classes, .weights = targets.weights},
                            targets.labels, params, start.svm, context);
}

KernelSvm fit_classifier(const Matrix& rows, const Lesson& lesson, const SvmParams& params,
                         const HeadStart& start, const Context& context) {
  if (!params.probability) return fit_classes(rows, lesson.classes(), params, start, context);
  const Calibrator calibrator(lesson, rows,
                              {.scheme = Scheme::pairs,
                               .seed = params.random_state,
                               .time_limit = params.time_limit,
                               .rows_are_kernel = params.kernel == Kernel::precomputed},
                              context);
  KernelSvm svm =
      fit_classes(rows, lesson.classes(), params, start, calibrator.whole_fit_context());
  const auto fit_fold = [&](const ClassTargets& targets, double seconds, const Context& quiet) {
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

FitSize size_of(const Matrix& rows, std::span<const double> weights) {
  return {
      .rows = rows.rows() - static_cast<std::size_t>(std::ranges::count(weights, 0.0)),
      .cells_per_row = static_cast<double>(rows.stored_count()) / static_cast<double>(rows.rows()),
      .threads = thread_count()};
}

KernelSvm fit_svm(const Matrix& rows, const Lesson& lesson, const SvmParams& params,
                  const HeadStart& start, const Context& context) {
  if (lesson.task == Task::classify) return fit_classifier(rows, lesson, params, start, context);
  if (params.n_landmarks) {
    return fit_with_landmarks(rows, {.values = lesson.values, .weights = lesson.weights}, {},
                              params, start.svm, context);
  }
  return lesson.task == Task::regress
             ? fit_kernel_regressor(rows, {lesson.values, lesson.weights}, params, start, context)
             : fit_one_class(rows, lesson.weights, params, start, context);
}

}  // namespace

std::unique_ptr<const Predictor> kernel_predictor(KernelSvm svm, Task task, const SvmParams& params,
                                                  const Matrix& background) {
  return std::make_unique<KernelModel>(std::move(svm), task, params, background, background);
}

void check_kernel_classes(std::size_t count) {
  if (count <= most_kernel_classes) return;
  fail("the target has {} classes, and a kernel SVM takes at most {}; choose another column", count,
       most_kernel_classes);
}

Learnt learn(const SvmParams& given, const Lesson& whole, const Context& context) {
  check_kernel_classes(whole.labels.size());
  if (given.n_landmarks) check_landmark_params(given, whole.task);
  const bool precomputed = given.kernel == Kernel::precomputed;
  if (precomputed) check_kernel_matrix(given, whole.input->schema());
  SvmRows prepared = precomputed ? unchanged_rows(whole, context)
                                 : scaled_rows(whole, given.scale, given.impute, context);
  if (!precomputed && given.scale == Scaling::none) warn_of_wild_cells(whole, context);
  const Lesson lesson = prepared.reweighted(whole);
  SvmParams params = with_target_scale(given, lesson.task, {lesson.values, lesson.weights});
  if (lesson.task == Task::outliers && !params.nu)
    params = with_outlier_defaults(params, prepared.rows, lesson.weights, context);
  HeadStart start(lesson.start == nullptr ? nullptr : lesson.start->kernel_svm());
  if (lesson.kernel != nullptr && lesson.kernel->suits(prepared.preparation))
    start.matrix = lesson.kernel->matrix.get();
  start.memory = lesson.memory;
  const Context watched =
      watch_for_long_fit(params, lesson.task, size_of(prepared.rows, lesson.weights), context);
  KernelSvm svm = fit_svm(prepared.rows, lesson, params, start, watched);
  const std::size_t means = precomputed ? 0 : static_cast<std::size_t>(params.background_rows);
  const Matrix background =
      background_means(pool_rows(prepared.rows, lesson.weights, means), means);
  prepared.rows = Matrix();  // Freed before the predictor takes memory of its own.
  return {std::move(prepared.preparation),
          kernel_predictor(std::move(svm), lesson.task, params, background), params};
}

std::unique_ptr<const Predictor> read_predictor(const SvmParams& params, ByteReader& in,
                                                const ModelShape& shape) {
  KernelSvm svm;
  in.section(tag, [&](ByteReader& part) { svm = read_svm(part, shape); });
  svm.has_landmarks = params.n_landmarks.has_value();
  const KernelFunction& kernel = svm.kernel;
  in.require(!svm.has_landmarks || landmarks_agree(svm, params, shape),
             "the landmarks disagree with the parameters");
  in.require(kernel.kind == params.kernel && std::isfinite(kernel.gamma) && kernel.gamma >= 0 &&
                 kernel.degree >= 0 && std::isfinite(kernel.coef0),
             "the kernel is out of range");
  in.require(
      sizes_agree(svm, shape) && (kernel.kind != Kernel::precomputed || shape.training_rows == 0 ||
                                  shape.prepared_width == shape.training_rows),
      "the sizes of the SVM disagree");
  const Matrix background = read_background(in, shape.prepared_width);
  return std::make_unique<KernelModel>(
      std::move(svm), shape.task, params, background,
      in.version() == 1 ? background_means(background) : background);
}

}  // namespace hingewood
