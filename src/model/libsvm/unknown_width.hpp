#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/parts.hpp"

/// A model from a LIBSVM file does not say how wide its rows are. Its schema has the indices that
/// its support vectors span, and they are all zero at any other.
namespace hingewood::model {

struct UnknownWidthRows {
  Table inside;                 ///< The cells that the schema has columns for.
  std::vector<double> outside;  ///< Each row's sum of the squares of the others.
};

/// Nothing if the table fits the schema as it is, or must do so.
std::optional<UnknownWidthRows> split_by_width(const Model::Parts& parts, const Table& table,
                                               const Context& context);

/// `SvmModel::predict` for a batch of `UnknownWidthRows::inside`.
void predict_unknown_width(const Model::Parts& parts, const Batch& batch,
                           std::span<const double> outside, Decisions wanted, const Outputs& out,
                           const Context& context);

}  // namespace hingewood::model
