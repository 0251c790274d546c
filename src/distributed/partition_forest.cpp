#include <utility>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "distributed/partition_plan.hpp"
#include "model/train/table_digest.hpp"
#include "model/train/train.hpp"
#include "model/trees/tree_bytes.hpp"
#include "model/trees/tree_learner.hpp"
#include "model/trees/trees_model.hpp"

namespace hingewood {
namespace {

const ForestParams& forest_params(const PartitionPlan& plan) {
  const auto* params = std::get_if<ForestParams>(&plan.parts().model.params);
  if (params == nullptr) fail<ParameterError>("the plan is for an SVM, which has no trees");
  return *params;
}

/// Calls `use` with the rows as training data, numbered as the plan says.
void with_training_data(const PartitionPlan& plan, const Examples& rows, const Context& context,
                        const auto& use) {
  const Model::Parts& model = plan.parts().model;
  const data::InputRows input(rows.features, model.schema, context.quiet());
  const auto codes = plan.parts().codes_of(rows.classes);
  with_threads(context, [&] {
    use(model::TrainingData{
        model.task, &input, {model.labels, codes, rows.weights, rows.values}, model.class_weights});
  });
}

}  // namespace

std::string grow_trees(const PartitionPlan& plan, const Examples& rows, std::size_t begin,
                       std::size_t end, const Context& context) {
  model::ByteWriter out;
  with_training_data(plan, rows, context, [&](const model::TrainingData& training) {
    const auto trees = model::grow_range(forest_params(plan), training, begin, end, context);
    out.number(begin);
    out.number(trees.size());
    for (const Tree& tree : trees) model::write_tree(out, tree);
  });
  return std::move(out).finish();
}

Model join_trees(const PartitionPlan& plan, std::span<const std::string> ranges,
                 const Examples* whole, const Context& context) {
  const Model::Parts& model = plan.parts().model;
  const ForestParams& params = forest_params(plan);
  std::vector<Tree> trees;
  for (const std::string& range : ranges) {
    model::ByteReader in(range, distributed::message_name);
    in.require(in.number<std::size_t>() == trees.size(), "the ranges of trees are out of order");
    for (std::size_t left = in.count(1); left > 0; --left)
      trees.push_back(model::read_tree(in, model.schema.width, std::array{model.labels.size()}));
    in.require_end();
  }
  if (std::cmp_not_equal(trees.size(), params.n_estimators))
    fail("the ranges hold {} trees, but n_estimators is {}; grow each tree once", trees.size(),
         params.n_estimators);
  model::FittedPtr fitted;
  std::optional<std::uint64_t> digest;
  std::shared_ptr<const data::Marginals> marginals;
  if (whole != nullptr) {
    with_training_data(plan, *whole, context, [&](const model::TrainingData& training) {
      fitted = model::complete_forest(std::move(trees), params, training, context);
      digest = model::table_digest(*training.input, context);
      marginals = model::summarise_columns(*training.input, whole->weights, params);
    });
  } else if (params.oob_score.value_or(false) || params.oob_importances || params.quantiles) {
    fail<ParameterError>(
        "oob_score, oob_importances and quantiles need all the rows in one place; leave them off");
  } else {
    with_threads(context, [&] {
      fitted = model::make_fitted<model::TreesModel>(
          model::Forest{.trees = std::move(trees), .samples_known = false}, model.schema.width,
          params.voting);
    });
  }
  return plan.parts().assemble(std::move(fitted), digest, std::move(marginals));
}

}  // namespace hingewood
