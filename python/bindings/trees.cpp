#include <cstdint>
#include <limits>
#include <numeric>

#include "bindings.hpp"
#include "convert.hpp"
#include "hingewood/examples.hpp"
#include "hingewood/information.hpp"
#include "hingewood/tree_model.hpp"
#include "job.hpp"

namespace hingewood::python {
namespace {

const Tree& first_tree(const Model& model) {
  if (model.trees().empty()) throw ParameterError("the model has no trees; train a tree");
  return model.trees().front();
}

/// The splits, with scikit-learn's names and its marks for a leaf.
void add_splits(nb::dict& arrays, const Tree& tree, const Schema& schema) {
  const std::size_t count = tree.nodes.size();
  std::vector<std::int64_t> left(count, -1);
  std::vector<std::int64_t> right(count, -1);
  std::vector<std::int64_t> columns(count, -2);
  std::vector<double> thresholds(count, -2);
  std::vector<std::uint8_t> missing_left(count);
  nb::dict listed;
  for (std::size_t index = 0; index < count; ++index) {
    const TreeNode& node = tree.nodes[index];
    if (node.is_leaf) continue;
    left[index] = static_cast<std::int64_t>(index + 1);
    right[index] = node.link;
    columns[index] = node.column;
    thresholds[index] = node.threshold;
    missing_left[index] = node.missing_left ? 1 : 0;
    if (!node.on_categories) continue;
    thresholds[index] = std::numeric_limits<double>::quiet_NaN();
    nb::list names;
    for (const std::uint32_t code : tree.listed_categories(node)) {
      names.append(to_str(schema.features[node.column].categories[code]));
    }
    listed[nb::int_(index)] = nb::tuple(names);
  }
  arrays["children_left"] = to_array(std::move(left));
  arrays["children_right"] = to_array(std::move(right));
  arrays["feature"] = to_array(std::move(columns));
  arrays["threshold"] = to_array(std::move(thresholds));
  arrays["missing_go_to_left"] = to_array(std::move(missing_left));
  arrays["listed_categories"] = listed;
}

nb::dict tree_arrays(const Model& model) {
  const Tree& tree = first_tree(model);
  NodeStatistics statistics = node_statistics(tree);
  const std::size_t count = tree.nodes.size();
  const std::size_t width = statistics.values.size() / count;
  nb::dict arrays;
  add_splits(arrays, tree, model.schema());
  arrays["n_node_samples"] =
      to_array(std::vector<std::int64_t>(statistics.rows.begin(), statistics.rows.end()));
  arrays["weighted_n_node_samples"] = to_array(std::move(statistics.weights));
  arrays["impurity"] = to_array(std::move(statistics.impurities));
  arrays["value"] = to_array(std::move(statistics.values), {count, width});
  arrays["max_depth"] = statistics.depth;
  arrays["n_leaves"] = tree.leaves.size();
  arrays["n_features"] = model.schema().width;
  return arrays;
}

nb::object leaves(const Model& model, const Table& table, Job& job) {
  return to_array(job.call(leaf_nodes, model, table), {table.rows(), model.trees().size()});
}

nb::tuple paths(const Model& model, const Table& table, Job& job) {
  auto found = job.call(decision_paths, model, table);
  return nb::make_tuple(to_array(std::move(found.nodes)), to_array(std::move(found.row_starts)),
                        to_array(std::move(found.tree_starts)));
}

/// Examples that read none of the caller's memory. Only a block does so.
Examples own_rows(Examples examples) {
  Table& table = examples.features;
  if (table.block() == nullptr) return examples;
  std::vector<std::size_t> rows(table.rows());
  std::iota(rows.begin(), rows.end(), std::size_t{0});
  table = table.take(rows);
  return examples;
}

}  // namespace

void bind_trees(nb::module_& module) {
  module.def("tree_arrays", &tree_arrays);
  module.def("leaf_nodes", &leaves);
  module.def("decision_paths", &paths);
  module.def("single_tree", &single_tree);
  module.def("columns_per_split", &columns_per_split);
  module.def("tree_count", [](const Model& model) { return model.trees().size(); });
  module.def("pruning_alpha", [](const Model& model) { return first_tree(model).ccp_alpha; });
  nb::class_<TreeProof>(module, "TreeProof")
      .def_ro("objective", &TreeProof::objective)
      .def_ro("lower_bound", &TreeProof::lower_bound)
      .def_prop_ro("is_optimal", &TreeProof::is_optimal)
      .def("restricted_columns",
           [](const TreeProof& proof) { return to_array(proof.restricted_columns); });
  module.def("tree_proof", [](const Model& model) { return first_tree(model).proof; });
  module.def("rules", [](const Model& model) { return to_str(rules(model)); });
  module.def("feature_importances",
             [](const Model& model) { return to_array(feature_importances(model)); });
  module.def("tree_sample",
             [](const Model& model, std::size_t index, const InputVector<double>& rates) {
               return to_array(tree_sample(model, index, to_span(rates)));
             });
  module.def("isolation", [](const Model& model) {
    const Isolation own = isolation_of(model).value_or(Isolation());
    return nb::make_tuple(own.sample_size, own.offset);
  });
  module.def("own_rows", &own_rows);
  module.def("pruning_path", [](const Model& model) {
    PruningPath path = pruning_path(first_tree(model));
    return nb::make_tuple(to_array(std::move(path.alphas)), to_array(std::move(path.impurities)));
  });
  module.def("out_of_bag_results", [](const Model& model) {
    const OutOfBagResults& results = out_of_bag_results(model);
    return nb::make_tuple(results.score, to_array(results.predictions),
                          to_array(results.importances), to_array(results.rates));
  });

  module.def("entropy", &entropy);
  module.def("conditional_entropy", &conditional_entropy);
  module.def("information_gain", &information_gain);
}

}  // namespace hingewood::python
