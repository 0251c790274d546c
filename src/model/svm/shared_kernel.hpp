#pragma once

#include <memory>
#include <optional>
#include <span>

#include "core/row_list.hpp"
#include "data/prepare/preparation.hpp"
#include "hingewood/examples.hpp"
#include "svm/kernel/kernel_matrix.hpp"

namespace hingewood::model {

/// Kernel values that fits on the same examples share, whatever their C.
struct SharedKernel {
  data::Preparation preparation;
  std::shared_ptr<const svm::KernelMatrix> matrix;
  /// Neither the preparation nor gamma depends on the weights, so every fold can use it.
  bool suits_any_weights = false;

  [[nodiscard]] bool suits(const data::Preparation& other) const;

  /// Whether `predict` can stand in for the model's own.
  [[nodiscard]] bool serves(const Model& model) const;

  /// For some of the examples' rows.
  [[nodiscard]] Predictions predict(const Model& model, RowList rows, const Extras& extras,
                                    const Context& context) const;
};

/// Nothing unless that saves time for this number of fits with these weights, within `cache_size`.
/// The parameters have `KindTraits::shares_kernel`. Whatever is wrong with the data is left for the
/// fits to report.
std::optional<SharedKernel> share_kernel(const Examples& examples, std::span<const double> weights,
                                         const Params& any, std::size_t fits,
                                         const Context& context);

}  // namespace hingewood::model
