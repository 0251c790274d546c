#include "model/svm/linear_model.hpp"

#include <utility>

#include "linear/linear_fit.hpp"
#include "model/svm/background.hpp"
#include "model/svm/svm_model.hpp"

namespace hingewood::model {
namespace {

constexpr std::string_view tag = "LSVM";

}  // namespace

LinearModel::LinearModel(LinearSvm svm, Task task, std::size_t classes, LinearParams params,
                         Background background)
    : SvmModel({.task = task,
                .classes = classes,
                .scheme = Multiclass::one_vs_rest,
                .calibration = svm.calibration,
                .background = std::move(background)}),
      params_(std::move(params)),
      svm_(std::move(svm)) {}

Matrix LinearModel::weights() const {
  const std::size_t functions = svm_.intercepts.size();
  return Matrix(DenseView<double>{svm_.weights.data(), functions, svm_.weights.size() / functions});
}

void LinearModel::decision_values(const Matrix& rows, std::span<double> out,
                                  const Context& context) const {
  linear::linear_decision_values(svm_, rows, out, context);
}

Summary LinearModel::summarise(const Model& model) const {
  return {.title = params_.loss == Loss::log ? "Logistic regression" : "Linear SVM",
          .C = params_.C,
          .epsilon = model.task() == Task::regress ? std::optional(params_.epsilon) : std::nullopt,
          .intercepts = svm_.intercepts,
          .fit = combine(reports()),
          .gap_is_bound = true,
          .has_margins = true};
}

void LinearModel::write(ByteWriter& out) const {
  out.section(tag, [&] {
    out.array<double>(svm_.weights);
    out.array<double>(svm_.intercepts);
    write_reports(out, svm_.reports);
    write_calibration(out, svm_.calibration);
  });
  write_background(out, background().saved);
}

LinearSvm read_linear_svm(ByteReader& in, const ModelShape& shape) {
  in.require(shape.training_rows > 0, "there were no training rows");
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
  return svm;
}

}  // namespace hingewood::model
