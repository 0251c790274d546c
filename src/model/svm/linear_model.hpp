#pragma once

#include "model/file/model_shape.hpp"
#include "model/svm/svm_model.hpp"

namespace hingewood::model {

class LinearModel final : public SvmModel {
 public:
  LinearModel(LinearSvm svm, Task task, std::size_t classes, LinearParams params,
              Background background);

  [[nodiscard]] const LinearSvm& svm() const { return svm_; }

  [[nodiscard]] std::span<const FitReport> reports() const override { return svm_.reports; }
  [[nodiscard]] std::span<const double> intercepts() const override { return svm_.intercepts; }
  /// A view of the model's own.
  [[nodiscard]] Matrix weights() const override;
  [[nodiscard]] bool is_linear() const override { return true; }
  [[nodiscard]] std::size_t operations_per_row() const override { return svm_.weights.size(); }

  void decision_values(const Matrix& rows, std::span<double> out,
                       const Context& context) const override;
  [[nodiscard]] Summary summarise(const Model& model) const;
  void write(ByteWriter& out) const;

 private:
  LinearParams params_;
  LinearSvm svm_;
};

/// Reads the SVM that `LinearModel::write` wrote, up to its background.
LinearSvm read_linear_svm(ByteReader& in, const ModelShape& shape);

}  // namespace hingewood::model
