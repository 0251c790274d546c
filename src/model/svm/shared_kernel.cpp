#include "model/svm/shared_kernel.hpp"

#include "data/schema.hpp"
#include "model/parts.hpp"
#include "model/svm/svm_rows.hpp"
#include "svm/kernel/kernel_function.hpp"
#include "svm/kernel/kernel_matrix.hpp"

namespace hingewood::model {

bool SharedKernel::suits(const data::Preparation& other) const { return preparation == other; }

bool SharedKernel::serves(const Model& model) const {
  const KernelSvm* svm = model.kernel_svm();
  return svm != nullptr && !svm->has_landmarks && !svm->needs_double &&
         matrix->holds(svm->kernel) && suits(model.parts().preparation);
}

Predictions SharedKernel::predict(const Model& model, RowList rows, const Extras& extras,
                                  const Context& context) const {
  Predictions predictions = allocate_predictions(model, rows.size(), extras);
  const auto& fitted = std::get<KernelModel>(*model.parts().fitted);
  fitted.decide(
      rows.size(),
      [&](std::span<double> values) { matrix->decision_values(fitted.svm(), rows, values); },
      extras.decisions,
      {predictions.classes, predictions.values, predictions.decisions, predictions.probabilities},
      context);
  undo_log(model, predictions.values);
  return predictions;
}

std::optional<SharedKernel> share_kernel(const Examples& examples, std::span<const double> weights,
                                         const Params& any, std::size_t fits,
                                         const Context& context) try {
  const auto& params = std::get<SvmParams>(any);
  const auto rows = static_cast<double>(examples.features.rows());
  const double bytes = params.cache_size * 0x1p20;
  if (params.kernel == Kernel::linear || params.kernel == Kernel::precomputed ||
      params.n_landmarks || params.precision == Precision::double_ ||
      rows * rows * sizeof(float) > bytes) {
    return std::nullopt;
  }
  const Schema schema =
      data::fit_schema(examples.features, examples.categorical, weights, examples.text);
  const data::InputRows input(examples.features, schema, context);
  SvmRows prepared = scaled_rows({.input = &input, .targets = {.weights = weights}}, params.scale,
                                 params.impute, context);
  if (!prepared.weights.empty()) return std::nullopt;
  const data::Preparation& steps = prepared.preparation;
  const bool suits_any = steps.fills.empty() && steps.centers.empty() &&
                         (steps.divisors.empty() || schema.format == Format::images) &&
                         !data::has_categories(schema) && params.gamma.rule != Gamma::Rule::scale;
  if (fits < 2 && !suits_any) return std::nullopt;
  auto matrix = svm::KernelMatrix::compute(svm::choose_kernel(params, prepared.rows, weights),
                                           prepared.rows, bytes, context);
  if (!matrix) return std::nullopt;
  return SharedKernel{std::move(prepared.preparation), std::move(matrix), suits_any};
} catch (const Error&) {
  context.throw_if_cancelled();
  return std::nullopt;
}

}  // namespace hingewood::model
