#include "model/libsvm/unknown_width.hpp"

#include <cmath>
#include <utility>

#include "core/fail.hpp"
#include "data/sparse_rows.hpp"

namespace hingewood::model {

std::optional<UnknownWidthRows> split_by_width(const Model::Parts& parts, const Table& table,
                                               const Context& context) {
  const Schema& schema = parts.schema;
  const Matrix* block = table.block();
  const bool is_open = !parts.training && schema.features.empty();
  if (!is_open || block == nullptr) return std::nullopt;
  const std::size_t first = schema.first_index;
  const std::size_t own_first =
      table.format() == Format::libsvm ? table.source().first_index : first;
  if (own_first == first && block->columns() == schema.width) return std::nullopt;
  if (!block->is_sparse() && block->columns() < schema.width) return std::nullopt;

  data::SparseRows<> inside;
  std::vector<double> outside(block->rows());
  for (std::size_t row = 0; row < block->rows(); ++row) {
    context.throw_if_cancelled();
    block->for_each_stored(row, [&](std::size_t column, double value) {
      if (value == 0) return;
      const std::size_t index = column + own_first;
      if (index >= first && index - first < schema.width) {
        inside.add(index - first, value);
        return;
      }
      if (!std::isfinite(value)) {
        fail("{}, column {}: the value is {}; give a finite number", table.place(row), column,
             value);
      }
      outside[row] += value * value;
    });
    inside.end_row();
  }
  Source source = table.source();
  source.first_index = first;
  return UnknownWidthRows{
      {std::move(inside).finish(schema.width), Format::libsvm, std::nullopt, std::move(source)},
      std::move(outside)};
}

void predict_unknown_width(const Model::Parts& parts, const Batch& batch,
                           std::span<const double> outside, Decisions wanted, const Outputs& out,
                           const Context& context) {
  const auto& fitted = std::get<KernelModel>(*parts.fitted);
  const KernelSvm& svm = fitted.svm();
  // Those cells add nothing to a product, and the same to the distance from every vector.
  if (svm.kernel.kind != Kernel::rbf || svm.kernel.gamma == 0) {
    fitted.predict(batch, wanted, out, context);
    return;
  }
  const auto compute = [&](std::span<double> values) {
    fitted.decision_values(batch.prepared(context), values, context);
    auto value = values.begin();
    for (const double squares : outside.subspan(batch.begin, batch.rows())) {
      const double factor = std::exp(-svm.kernel.gamma * squares);
      for (const double intercept : svm.intercepts) {
        if (squares > 0) *value = (factor * (*value - intercept)) + intercept;
        ++value;
      }
    }
    require_finite_decisions(values, batch);
  };
  fitted.decide(batch.rows(), compute, wanted, out, context);
}

}  // namespace hingewood::model
