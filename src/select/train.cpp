// A fit, and then the threshold and the ranges that follow from scores on rows it has not seen.

#include <utility>

#include "core/progress.hpp"
#include "model/parts.hpp"
#include "model/train/train.hpp"
#include "model/train/training_checks.hpp"
#include "model/traits.hpp"
#include "select/checks.hpp"
#include "select/fold_scores.hpp"
#include "select/held_out.hpp"
#include "select/rule_choice.hpp"

namespace hingewood {
namespace {

using namespace select;

Model fit_arrays(Examples examples, const Params& params, const FitOptions& options,
                 const Context& context) {
  examples.categorical = {options.categorical.begin(), options.categorical.end()};
  examples.weights = {options.weights.begin(), options.weights.end()};
  return train(examples, params, options.warm_start, context);
}

FoldOptions seeded_folds(const Params& params, const RuleOptions& rule) {
  if (!trains_on_folds(params, rule)) return {};
  return {.seed = static_cast<std::uint64_t>(
              std::get<std::int64_t>(get_param(params, "random_state")))};
}

/// Few trees out of bag score a row much less well than the forest would.
bool suits_out_of_bag(const Params& params, const FoldOptions& folds, const Model* warm_start) {
  constexpr std::int64_t fewest_trees = 40;
  const auto* forest = std::get_if<ForestParams>(&params);
  return forest != nullptr && forest->bootstrap && forest->n_estimators >= fewest_trees &&
         folds.groups.empty() && folds.times.empty() && warm_start == nullptr;
}

}  // namespace

bool trains_on_folds(const Params& params, const RuleOptions& rule) {
  return is_conformal(params) || chooses_threshold(rule);
}

Model train(const Examples& examples, const Params& params, const FoldOptions& folds,
            const Model* warm_start, const Context& context) {
  const RuleOptions& rule = examples.rule;
  const bool conformal = is_conformal(params);
  if (rule.is_empty() && !conformal)
    return model::fit_examples(examples, params, {examples.weights, warm_start}, context);
  check_rule(examples, params);
  check_examples(examples, folds);
  const Truth truth = truth_of(examples);
  const bool scores = conformal || (chooses_threshold(rule) && truth.class_count == 2);
  const bool bagged = scores && suits_out_of_bag(params, folds, warm_start);
  Params used = params_for_rule(examples, params);
  if (rule.threshold)
    model::check_threshold(*rule.threshold,
                           model::traits_of(used, examples.task).has_probabilities);
  if (bagged) set_param(used, "oob_score", true);

  const double share = scores && !bagged ? 1 / static_cast<double>(folds.count) : 1;
  const Model fitted = model::fit_examples(examples, used, {examples.weights, warm_start},
                                           progress_between(context, 0, share));
  HeldOut held_out;
  // In a table of counts, the samples do not tell which trees a row's spread should come from.
  if (bagged && (examples.task != Task::regress || !fitted.trees().front().drew_counts))
    held_out = score_out_of_bag(fitted, examples, context);
  if (scores && !held_out.stands_for(examples))
    held_out = score_out_of_fold(fitted, examples, folds, progress_between(context, share, 1));

  auto parts = std::make_shared<Model::Parts>(fitted.parts());
  if (bagged) parts->params = params;
  const Truth seen = truth.take(held_out.rows);
  if (!rule.is_empty()) parts->rule = choose_rule(rule, seen, held_out.predictions, context);
  if (model::traits_of(used, examples.task).has_few_scores)
    suit_to_leaves(parts->rule, fitted, examples, context);
  if (conformal)
    parts->conformal = model::fit_conformal(seen, held_out.predictions, held_out.uncertainties);
  return Model(std::move(parts));
}

Model train(const Examples& examples, const Params& params, const Model* warm_start,
            const Context& context) {
  return train(examples, params, seeded_folds(params, examples.rule), warm_start, context);
}

Model train(const Examples& examples, const Params& params, const Context& context) {
  return train(examples, params, nullptr, context);
}

Model train(const Table& table, std::string_view target, const Params& params,
            const TrainOptions& options, const Context& context) {
  TrainOptions settled = options;
  settled.task = choose_task(table, target, options);
  model::check_params(params, settled.task, options.warm_start);
  return train(examples_of(table, target, params, settled, context), params,
               folds_for(table, options, seeded_folds(params, options.rule)), options.warm_start,
               context);
}

Model train(const Table& features, const Column& target, std::span<const double> weights,
            const Params& params, const Context& context) {
  Examples examples = {
      .features = features, .weights = {weights.begin(), weights.end()}, .target = target.name()};
  model::read_target(examples, target, context);
  return train(examples, params, context);
}

Model train_classifier(const Table& features, const Classes& target, const Params& params,
                       const FitOptions& options, const Context& context) {
  return fit_arrays({features, Task::classify, target}, params, options, context);
}

Model train_regressor(const Table& features, std::span<const double> target, const Params& params,
                      const FitOptions& options, const Context& context) {
  return fit_arrays({features, Task::regress, {}, {target.begin(), target.end()}}, params, options,
                    context);
}

Model train_outlier_detector(const Table& features, const Params& params, const FitOptions& options,
                             const Context& context) {
  return fit_arrays({features, Task::outliers}, params, options, context);
}

}  // namespace hingewood
