#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "hingewood/kernel_svm.hpp"
#include "hingewood/task.hpp"
#include "linear/summed/round_sums.hpp"
#include "linear/summed/summed_fit.hpp"
#include "svm/approximate/similarities.hpp"

/// A kernel SVM among the functions f(x) = sum_j a_j K(z_j, x) + b of a few landmarks z_j. Its
/// penalty is a'Ra / 2, where R holds the kernel values among the landmarks, so it is the linear
/// SVM on the whitened similarities (the Nystrom method).
namespace hingewood::svm {

/// Throws `ParameterError` for what does not go with `n_landmarks`.
void check_landmark_params(const SvmParams& params, Task task);

/// R, with its diagonal raised by a millionth so that single precision cannot upset it.
/// Throws if the kernel is not positive semi-definite on the landmarks.
std::shared_ptr<const linear::PenaltyMatrix> landmark_penalty(const KernelFunction& kernel,
                                                              const Matrix& landmarks,
                                                              const Context& context);

/// Prepared rows as their kernel values against the landmarks. It stores those of the first rows,
/// up to `cache_bytes`, which changes no result.
class LandmarkRows final : public linear::RowSource {
 public:
  LandmarkRows(const KernelFunction& kernel, const Matrix& landmarks, Matrix rows,
               double cache_bytes);

  [[nodiscard]] std::size_t rows() const override { return rows_.rows(); }
  [[nodiscard]] std::size_t columns() const override { return single_.points().size(); }
  [[nodiscard]] std::size_t typical_cells() const override { return columns(); }
  [[nodiscard]] linear::PickedRows take(RowList rows, bool precise) const override;

 private:
  Matrix rows_;
  Similarities<float> single_;
  Similarities<double> double_;
  std::size_t stored_rows_;
  mutable Buffer<float> stored_;
  mutable std::vector<std::once_flag> filled_;
};

/// A `SummedFit` over `LandmarkRows`, whose result is a kernel SVM.
class LandmarkFit {
 public:
  /// A regressor has no `labels`. `start` is an earlier fit, or null. The context must outlive it.
  LandmarkFit(const KernelFunction& kernel, Matrix landmarks, const SvmParams& params,
              std::span<const std::string> labels, data::TargetBounds bounds,
              const KernelSvm* start, const Context& context);

  [[nodiscard]] linear::SummedFit& rounds() { return fit_; }

  /// The calibration is left empty.
  [[nodiscard]] KernelSvm finish();

 private:
  KernelSvm svm_;
  double single_error_;
  double tolerance_;
  Precision precision_;
  linear::SummedFit fit_;
};

/// Chooses the landmarks and fits, for rows in one place.
KernelSvm fit_with_landmarks(const Matrix& rows, const data::Targets& targets,
                             const SvmParams& params, const KernelSvm* start,
                             const Context& context);

}  // namespace hingewood::svm
