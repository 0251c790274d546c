#pragma once

#include <memory>
#include <optional>
#include <span>

#include "core/row_list.hpp"
#include "data/preparation.hpp"
#include "hingewood/examples.hpp"

namespace hingewood {

class KernelMatrix;

/// Kernel values that fits on the same examples share, whatever their C.
struct SharedKernel {
  Preparation preparation;
  std::shared_ptr<const KernelMatrix> matrix;
  /// Neither the preparation nor gamma depends on the weights, so every fold can use it.
  bool suits_any_weights = false;

  [[nodiscard]] bool suits(const Preparation& other) const;

  /// Whether `predict` can stand in for the model's own.
  [[nodiscard]] bool serves(const Model& model) const;

  /// For some of the examples' rows.
  [[nodiscard]] Predictions predict(const Model& model, RowList rows, const Extras& extras,
                                    const Context& context) const;
};

/// Nothing unless that saves time for this number of fits with these weights, within `cache_size`.
/// Whatever is wrong with the data is left for the fits to report.
std::optional<SharedKernel> share_kernel(const Examples& examples, std::span<const double> weights,
                                         const SvmParams& params, std::size_t fits,
                                         const Context& context);

}  // namespace hingewood
