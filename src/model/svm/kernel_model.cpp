#include "model/svm/kernel_model.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/file/sections.hpp"
#include "model/svm/background.hpp"
#include "model/svm/svm_model.hpp"
#include "svm/approximate/landmark_fit.hpp"

namespace hingewood::model {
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
  out.flag(svm.needs_double);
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
  svm::check_landmark_params(params, shape.task);
  const std::size_t count = svm.support_vectors.rows();
  return count > 0 && std::cmp_less_equal(count, *params.n_landmarks) &&
         count <= shape.training_rows;
} catch (const ParameterError&) {
  return false;
}

}  // namespace

KernelModel::KernelModel(KernelSvm svm, Task task, const SvmParams& params, Background background)
    : SvmModel({.task = task,
                .classes = svm.support_counts.size(),
                .scheme = Multiclass::one_vs_one,
                .break_ties = params.break_ties,
                .calibration = svm.calibration,
                .background = std::move(background)}),
      params_(params),
      svm_(std::move(svm)),
      predictor_(svm_) {}

Summary KernelModel::summarise(const Model& model) const {
  const KernelFunction& kernel = svm_.kernel;
  Summary summary = {.title = "Kernel SVM", .nu = params_.nu, .intercepts = svm_.intercepts};
  summary.expansion = {kernel, svm_.support_vectors.rows(), svm_.has_landmarks,
                       svm_.support_counts};
  if (!model.training()) return summary;
  const bool regresses = model.task() == Task::regress;
  if (regresses || (model.task() == Task::classify && !params_.nu)) summary.C = params_.C;
  // A nu-SVR does not keep the width that it found.
  if (regresses && !params_.nu) summary.epsilon = params_.epsilon;
  summary.fit = combine(reports());
  // The other kernels need not be positive semidefinite, and then the dual bounds nothing.
  summary.gap_is_bound = kernel.kind == Kernel::linear || kernel.kind == Kernel::rbf ||
                         (kernel.kind == Kernel::poly && kernel.coef0 >= 0);
  summary.has_margins = true;
  summary.has_influential_rows = !svm_.has_landmarks;
  return summary;
}

void KernelModel::write(ByteWriter& out) const {
  write_kernel_svm(out, svm_);
  write_background(out, background().saved);
}

void write_kernel_svm(ByteWriter& out, const KernelSvm& svm) {
  out.section(tag, [&] { write_svm(out, svm); });
}

KernelSvm read_kernel_svm(ByteReader& in, const SvmParams& params, const ModelShape& shape) {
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
  return svm;
}

}  // namespace hingewood::model
