#pragma once

#include "model/file/model_shape.hpp"
#include "model/svm/svm_model.hpp"
#include "svm/local/local_svm.hpp"

namespace hingewood::model {

/// A kernel SVM with a `cell_size`.
class LocalModel final : public SvmModel {
 public:
  LocalModel(svm::LocalSvm svm, Task task, const SvmParams& params, Background background = {});

  [[nodiscard]] const svm::LocalSvm& svm() const { return svm_; }

  /// Each is the sum over the cells.
  [[nodiscard]] std::span<const FitReport> reports() const override { return reports_; }
  /// None: each cell has its own.
  [[nodiscard]] std::span<const double> intercepts() const override { return {}; }
  /// One row: the root of the summed squares of all the cells' weights.
  [[nodiscard]] Matrix weights() const override;
  [[nodiscard]] bool is_linear() const override { return false; }
  [[nodiscard]] std::size_t operations_per_row() const override { return operations_per_row_; }

  void decision_values(const Matrix& rows, std::span<double> out,
                       const Context& context) const override {
    predictor_.decision_values(rows, out, context);
  }
  [[nodiscard]] Summary summarise(const Model& model) const;
  void write(ByteWriter& out) const;

 private:
  SvmParams params_;
  svm::LocalSvm svm_;
  svm::LocalPredictor predictor_;
  std::vector<FitReport> reports_;
  std::size_t operations_per_row_ = 0;
};

// The parts of its section, which workers also send each other.
void write_cell_tree(ByteWriter& out, const svm::CellTree& tree);
svm::CellTree read_cell_tree(ByteReader& in, std::size_t width);

void write_cell(ByteWriter& out, const svm::CellMachine& cell);
svm::CellMachine read_cell(ByteReader& in, const SvmParams& params, const ModelShape& shape);

bool is_at_local_svm(const ByteReader& in);

/// Reads what `LocalModel::write` wrote, up to its background.
svm::LocalSvm read_local_svm(ByteReader& in, const SvmParams& params, const ModelShape& shape);

}  // namespace hingewood::model
