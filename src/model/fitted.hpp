#pragma once

#include <memory>
#include <utility>
#include <variant>

#include "model/blend/blend_model.hpp"
#include "model/svm/kernel_model.hpp"
#include "model/svm/linear_model.hpp"
#include "model/svm/local_model.hpp"
#include "model/trees/trees_model.hpp"

namespace hingewood::model {

/// What every kind of model has. It is immutable. Members without a comment are as in `Model`.
template <class Kind>
concept FittedKind = requires(const Kind kind, Batch batch, Decisions wanted, Outputs out,
                              Context context, Model model, ByteWriter file, double score) {
  Kind::takes_raw_columns;  // Whether it reads missing values and categories unprepared.
  kind.predict(batch, wanted, out, context);  // Class 0, or a score below 0, marks an outlier.
  kind.values_per_row();                      // Held during `predict`, which bounds a batch.
  kind.probability_of(score);                 // Of the second of two classes.
  kind.decisions_per_row(wanted), kind.has_probabilities(), kind.operations_per_row();
  kind.reports(), kind.contrasts(), kind.summarise(model);
  kind.write(file);  // Appends its sections to a model file.
};

template <FittedKind... Kinds>
using OneOf = std::variant<Kinds...>;

using Fitted = OneOf<KernelModel, LocalModel, LinearModel, TreesModel, BlendModel>;
using FittedPtr = std::shared_ptr<const Fitted>;

template <class Kind, class... Arguments>
FittedPtr make_fitted(Arguments&&... arguments) {
  return std::make_shared<const Fitted>(std::in_place_type<Kind>,
                                        std::forward<Arguments>(arguments)...);
}

}  // namespace hingewood::model
