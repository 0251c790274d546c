#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/overloaded.hpp"
#include "data/marginals.hpp"
#include "data/prepare/preparation.hpp"
#include "hingewood/tuning.hpp"
#include "model/conformal.hpp"
#include "model/decision_rule.hpp"
#include "model/fitted.hpp"
#include "model/recipe.hpp"

namespace hingewood {

struct Model::Parts {
  Task task = Task::classify;
  Params params;
  std::optional<TrainingRecord> training = std::nullopt;
  Schema schema;
  data::Preparation preparation;
  std::vector<std::string> labels;
  LabelKind label_kind = LabelKind::text;
  std::vector<double> class_weights;
  model::FittedPtr fitted;
  model::DecisionRule rule = {};
  std::string weight_column = {};
  std::shared_ptr<const Tuning> tuning;  ///< Null unless a search chose the parameters.
  /// Empty unless there are several. The schema's target is then empty, and the labels and class
  /// weights are those of one target after another.
  std::vector<TargetInfo> targets = {};
  model::Conformal conformal = {};
  std::shared_ptr<const data::Marginals> marginals = nullptr;
  model::Recipe recipe = {};
  bool has_log_target = false;
};

}  // namespace hingewood

namespace hingewood::model {

/// Calls the visitor that takes the model's kind. Every kind needs one.
template <class... Visitors>
decltype(auto) visit_kind(const Model& model, const Visitors&... visitors) {
  return std::visit(Overloaded{visitors...}, *model.parts().fitted);
}

/// What SVMs share, or null for any other kind.
inline const SvmModel* svm_of(const Model& model) {
  return visit_kind(
      model, [](const SvmModel& svm) { return &svm; },
      [](const TreesModel&) -> const SvmModel* { return nullptr; },
      [](const BlendModel&) -> const SvmModel* { return nullptr; });
}

/// Whether a class's score comes from its pairs with the other classes.
inline bool counts_votes(const Model& model) {
  const SvmModel* svm = svm_of(model);
  return svm != nullptr && svm->aggregates_votes(Decisions::per_class);
}

/// Throws `ParameterError` if the model has several targets. `what` needs one.
void require_one_target(const Model& model, std::string_view what);

/// Throws `ParameterError` if the model kept none, which `what` needs.
const data::Marginals& marginals_of(const Model& model, std::string_view what);

/// Puts what the fitted part gives into the target's unit.
void undo_log(const Model& model, std::span<double> values);

/// A blend's members as it averages them: with a log target, they predict the logarithm.
std::vector<std::pair<double, Model>> averaged_members(const Model& blend);

/// The same model with this record and this threshold, where there are any.
Model with_tuning(const Model& model, std::optional<Tuning> tuning,
                  std::optional<double> threshold);

/// The extras, and the scores that the model's rule and ranges are made from.
Extras with_scores(const Model& model, Extras extras);

/// Room for the predictions of `rows`. Throws `ParameterError` if the model lacks one of the
/// extras.
Predictions allocate_predictions(const Model& model, std::size_t rows, const Extras& extras);

}  // namespace hingewood::model
