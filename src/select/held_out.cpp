#include "select/held_out.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "hingewood/detail/cross_fit.hpp"
#include "model/parts.hpp"
#include "select/fold_scores.hpp"

namespace hingewood::select {
namespace {

model::OutOfBagRows out_of_bag_rows(const Model& forest) {
  model::OutOfBagRows rows(forest.trees().size());
  parallel_for(rows.size(), [&](std::size_t tree) {
    for (const std::uint32_t count : tree_sample(forest, tree)) rows[tree].push_back(count == 0);
  });
  return rows;
}

/// What the whole model makes of a fold's decision values. Its sigmoids were fitted out of fold
/// already, so the folds need none of their own.
Predictions as_decided_by(const Model& model, const model::SvmModel& svm, const Predictions& fold,
                          const Context& context) {
  const std::size_t rows = fold.classes.size();
  Predictions out =
      model::allocate_predictions(model, rows, {Decisions::per_class, model.has_probabilities()});
  const auto copy = [&](std::span<double> values) {
    std::ranges::copy(fold.decisions, values.begin());
  };
  svm.decide(rows, copy, Decisions::per_class,
             {out.classes, out.values, out.decisions, out.probabilities}, context);
  return out;
}

}  // namespace

bool HeldOut::stands_for(const Examples& examples) const {
  const metrics::RowWeights weights =
      metrics::normalised(examples.weights, examples.features.rows());
  double own = 0;
  double all = 0;
  for (const std::size_t row : rows) own += weights[row];
  for (const double weight : weights) all += weight;
  return own >= 0.99 * all;
}

bool is_conformal(const Params& params) {
  return std::visit(Overloaded{[](const ForestParams& own) { return own.tree.conformal; },
                               [](const auto& own) { return own.conformal; }},
                    params);
}

HeldOut score_out_of_bag(const Model& model, const Examples& examples, const Context& context) {
  Predictions all;
  const bool regresses = examples.task == Task::regress;
  const auto list = regresses ? &Predictions::values : &Predictions::probabilities;
  all.*list = out_of_bag_results(model).predictions;
  const std::size_t width = (all.*list).size() / examples.features.rows();
  std::vector<double> uncertainties;
  if (is_conformal(model.params())) {
    with_threads(context, [&] {
      uncertainties = model::uncertainties(
          model, data::InputRows(examples.features, model.schema(), context.quiet()), all, context,
          regresses ? out_of_bag_rows(model) : model::OutOfBagRows());
    });
  }
  HeldOut held_out = {rows_with_weight(examples), {}, {}};
  std::erase_if(held_out.rows,
                [&](std::size_t row) { return std::isnan((all.*list)[row * width]); });
  for (const std::size_t row : held_out.rows) {
    const auto own = std::span(all.*list).subspan(row * width, width);
    std::ranges::copy(own, std::back_inserter(held_out.predictions.*list));
    if (!regresses) held_out.predictions.classes.push_back(model.class_for(own));
    if (!uncertainties.empty())
      std::copy_n(&uncertainties[row * width], width, std::back_inserter(held_out.uncertainties));
  }
  return held_out;
}

HeldOut score_out_of_fold(const Model& model, const Examples& examples, const FoldOptions& options,
                          const Context& context) {
  return score_out_of_fold(model.params(), examples, make_folds(examples, options, context),
                           context, &model);
}

HeldOut score_out_of_fold(Params params, const Examples& examples, std::span<const Split> folds,
                          const Context& context, const Model* whole) {
  const bool conformal = is_conformal(params);
  for (const ParamInfo& line : describe_params(params)) {
    if (line.name == "probability" || line.name.starts_with("oob_"))
      set_param(params, line.name, false);
  }
  std::vector<HeldOut> parts(folds.size());
  std::vector<std::string> errors(folds.size());
  const Context quiet = context.quiet();
  const auto receive = [&](FoldFit fit) {
    errors[fit.fold] = fit.error;
    if (!fit.model) return;
    HeldOut& part = parts[fit.fold] = {folds[fit.fold].held_out, std::move(fit.held_out), {}};
    const model::SvmModel* svm = whole != nullptr ? model::svm_of(*whole) : nullptr;
    if (svm != nullptr && examples.task == Task::classify)
      part.predictions = as_decided_by(*whole, *svm, part.predictions, quiet);
    if (!conformal) return;
    const Table rows = examples.features.take(part.rows);
    part.uncertainties = model::uncertainties(
        *fit.model, data::InputRows(rows, fit.model->schema(), quiet), part.predictions, quiet);
  };
  Context silent = context;
  silent.on_warning = nullptr;  // The fit on all the rows has given any advice.
  cross_fit(examples, {&params, 1}, folds,
            {.extras = {Decisions::pairwise, true}, .gives_models = true}, receive, silent);
  HeldOut all;
  for (std::size_t fold = 0; fold < folds.size(); ++fold) {
    if (!errors[fold].empty()) fail("fold {} of {}: {}", fold + 1, folds.size(), errors[fold]);
    std::ranges::copy(parts[fold].rows, std::back_inserter(all.rows));
    std::ranges::copy(parts[fold].uncertainties, std::back_inserter(all.uncertainties));
    metrics::append(all.predictions, parts[fold].predictions);
  }
  return all;
}

}  // namespace hingewood::select
