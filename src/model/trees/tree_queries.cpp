#include "hingewood/tree_model.hpp"

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "data/memory_limit.hpp"
#include "forest/row_draws.hpp"
#include "model/parts.hpp"
#include "model/trees/trees_model.hpp"
#include "text/messages.hpp"
#include "tree/growth_rules.hpp"

namespace hingewood {
namespace {

using namespace model;

const Tree& tree_at(const Model& model, std::size_t index) {
  const std::span<const Tree> trees = trees_model(model).trees();
  if (index >= trees.size()) {
    fail<ParameterError>("there is no tree {} among {}; count them from 0", index,
                         text::counted(trees.size(), "tree"));
  }
  return trees[index];
}

/// The parameters that would make a tree on its own grow as the model's did.
TreeParams own_params(const Model& model, const Tree& tree) {
  const auto* forest = std::get_if<ForestParams>(&model.params());
  if (forest == nullptr) return std::get<TreeParams>(model.params());
  TreeParams params = forest->tree;
  params.criterion = tree.criterion;
  params.conformal = false;
  if (model.task() == Task::outliers) {
    params.splitter = Splitter::random;
    params.max_features = 1;
  }
  if (params.max_features.rule == Amount::Rule::automatic && tree.class_count > 0) {
    params.max_features = Amount::Rule::sqrt;
  }
  return params;
}

/// Calls `visit` with each node from the root down to `leaf`.
template <class Visit>
void walk_to(const Tree& tree, std::int64_t leaf, const Visit& visit) {
  std::int64_t node = 0;
  while (node != leaf) {
    visit(node);
    // In depth-first order the left subtree is all that comes before the right child.
    const std::int64_t right = tree.nodes[static_cast<std::size_t>(node)].link;
    node = leaf < right ? node + 1 : right;
  }
  visit(leaf);
}

}  // namespace

const OutOfBagResults& out_of_bag_results(const Model& model) {
  return trees_model(model).forest().out_of_bag;
}

std::optional<Isolation> isolation_of(const Model& model) {
  return trees_model(model).forest().isolation;
}

std::vector<double> feature_importances(const Model& model) {
  return impurity_importances(trees_model(model).trees(), model.schema().width);
}

std::vector<std::int64_t> leaf_nodes(const Model& model, const Table& table,
                                     const Context& context) {
  const TreesModel& fitted = trees_model(model);
  const data::InputRows input(table, model.schema(), context);
  const std::size_t count = input.rows() * fitted.trees().size();
  data::require_memory(8 * static_cast<double>(count), "the leaves", "give fewer rows at a time");
  std::vector<std::int64_t> leaves(count);
  if (leaves.empty()) return leaves;
  with_threads(context, [&] {
    data::check_cells(input, true, context);
    fitted.packed().apply(tree_rows(input, 0, input.rows(), context), leaves, context);
  });
  return leaves;
}

DecisionPaths decision_paths(const Model& model, const Table& table, const Context& context) {
  const std::vector<std::int64_t> leaves = leaf_nodes(model, table, context);
  const std::span<const Tree> trees = model.trees();
  DecisionPaths paths = {.row_starts = std::vector<std::int64_t>(table.rows() + 1),
                         .nodes = {},
                         .tree_starts = std::vector<std::int64_t>(trees.size() + 1)};
  for (std::size_t tree = 0; tree < trees.size(); ++tree) {
    paths.tree_starts[tree + 1] = paths.tree_starts[tree] + std::ssize(trees[tree].nodes);
  }
  const auto walk_row = [&](std::size_t row, const auto& visit) {
    context.throw_if_cancelled();
    for (std::size_t tree = 0; tree < trees.size(); ++tree) {
      walk_to(trees[tree], leaves[(row * trees.size()) + tree],
              [&](std::int64_t node) { visit(paths.tree_starts[tree] + node); });
    }
  };
  std::int64_t count = 0;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    walk_row(row, [&](std::int64_t /*node*/) { ++count; });
    paths.row_starts[row + 1] = count;
  }
  data::require_memory(8 * static_cast<double>(count), "the paths", "give fewer rows at a time");
  paths.nodes.reserve(static_cast<std::size_t>(count));
  for (std::size_t row = 0; row < table.rows(); ++row) {
    walk_row(row, [&](std::int64_t node) { paths.nodes.push_back(node); });
  }
  return paths;
}

Model single_tree(const Model& model, std::size_t index) {
  const Tree& tree = tree_at(model, index);
  auto parts = std::make_shared<Model::Parts>(model.parts());
  parts->params = own_params(model, tree);
  parts->fitted = make_fitted<TreesModel>(Forest{.trees = {tree}}, parts->schema.width);
  parts->tuning = nullptr;
  if (parts->task == Task::outliers) {
    parts->task = Task::regress;
    parts->labels.clear();
    parts->schema.target = "path length";
  }
  // What was chosen for a forest suits only the mean of its trees.
  if (trees_model(model).is_forest()) {
    parts->rule = {parts->rule.positive};
    parts->conformal = {};
  }
  return Model(std::move(parts));
}

std::vector<std::uint32_t> tree_sample(const Model& model, std::size_t index,
                                       std::span<const double> rates) {
  const Tree& tree = tree_at(model, index);
  const Forest& forest = trees_model(model).forest();
  const auto* params = std::get_if<ForestParams>(&model.params());
  if (params == nullptr) fail<ParameterError>("a single tree draws no sample; train a forest");
  if (forest.isolation) fail<ParameterError>("an isolation forest does not keep its samples");
  if (!forest.samples_known) {
    fail("the samples are lost, since a warm start changed the rows or the sampling; fit afresh");
  }
  if (tree.rates_digest != 0) {
    if (rates.empty()) rates = forest.out_of_bag.rates;
    if (forest::rates_digest(rates) != tree.rates_digest) {
      fail(
          "the samples follow from the weight of each row, which a model file does not hold; read "
          "them before saving, or from a pickle");
    }
    return forest::weighted_sample(rates, tree.drew_counts, *params, index);
  }
  std::vector<double> weights(model.training_rows(), 1);
  for (const std::uint32_t row : forest.weightless_rows) weights[row] = 0;
  return forest::uniform_sample(weights, *params, index);
}

std::size_t columns_per_split(const Model& model) {
  const Amount tried = own_params(model, tree_at(model, 0)).max_features;
  std::size_t columns = model.schema().width;
  if (const auto* forest = std::get_if<ForestParams>(&model.params())) {
    columns =
        tree::part_of(forest->max_features_per_tree, columns, "max_features_per_tree", "columns");
  }
  if (tried.value > static_cast<double>(columns)) return columns;
  return tree::part_of(tried, columns, "max_features", "columns");
}

}  // namespace hingewood
