#pragma once

#include "model/file/model_shape.hpp"
#include "model/svm/svm_model.hpp"
#include "svm/predict/kernel_predictor.hpp"

namespace hingewood::model {

/// So many classes make two million pairs. A target with more is nearly always an identifier.
constexpr std::size_t most_kernel_classes = 2000;

void check_kernel_classes(std::size_t count);

class KernelModel final : public SvmModel {
 public:
  /// The sizes within `svm` agree with each other.
  KernelModel(KernelSvm svm, Task task, const SvmParams& params, Background background = {});

  [[nodiscard]] const KernelSvm& svm() const { return svm_; }
  [[nodiscard]] const SvmParams& params() const { return params_; }
  [[nodiscard]] bool is_precomputed() const { return svm_.kernel.kind == Kernel::precomputed; }

  [[nodiscard]] std::span<const FitReport> reports() const override { return svm_.reports; }
  [[nodiscard]] std::span<const double> intercepts() const override { return svm_.intercepts; }
  [[nodiscard]] Matrix weights() const override { return linear_weights(svm_); }
  [[nodiscard]] bool is_linear() const override { return svm_.kernel.kind == Kernel::linear; }
  [[nodiscard]] std::size_t operations_per_row() const override {
    return svm_.support_vectors.stored_count() + svm_.coefficients.size();
  }

  void decision_values(const Matrix& rows, std::span<double> out,
                       const Context& context) const override {
    predictor_.decision_values(rows, out, context);
  }
  [[nodiscard]] Summary summarise(const Model& model) const;
  void write(ByteWriter& out) const;

 private:
  SvmParams params_;
  KernelSvm svm_;
  svm::KernelPredictor predictor_;
};

/// Both take a whole section.
void write_kernel_svm(ByteWriter& out, const KernelSvm& svm);
KernelSvm read_kernel_svm(ByteReader& in, const SvmParams& params, const ModelShape& shape);

}  // namespace hingewood::model
