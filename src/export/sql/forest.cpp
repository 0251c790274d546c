// A tree's label or value, and a forest's means over its trees.

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "export/formats.hpp"
#include "export/sql/tree.hpp"
#include "tree/leaf_outputs.hpp"

namespace hingewood::exporting {
namespace {

/// `number` takes a leaf's outputs: the share of each class, or the value.
LeafFunction function_of(const model::TreesModel& trees, const Tree& tree, const auto& number) {
  const tree::LeafOutputs outputs(tree, trees.votes_hard(), 1);
  std::vector<double> by_leaf(tree.leaves.size());
  for (const TreeNode& node : tree.nodes) {
    if (node.is_leaf) by_leaf[node.link] = number(outputs.of(node));
  }
  return {tree, by_leaf};
}

double output_at(std::span<const ClassShare> outputs, std::size_t place) {
  const auto found = std::ranges::find(outputs, place, &ClassShare::label);
  return found == outputs.end() ? 0 : found->share;
}

std::string one_tree(const Model& model, const model::TreesModel& trees, const Context& context) {
  constexpr std::size_t portable_levels = 10;
  const LeafFunction function =
      function_of(trees, trees.trees().front(), [&](std::span<const ClassShare> outputs) -> double {
        if (model.labels().empty()) return outputs.front().share;
        std::vector<double> probabilities(model.labels().size());
        for (const auto& [label, share] : outputs) probabilities[label] = share;
        return model.class_for(probabilities);
      });
  const TreeWriter writer(model.schema(), {&function, 1}, std::numeric_limits<std::size_t>::max());
  if (const std::size_t levels = std::min(function.levels.front(), writer.most_levels());
      levels > portable_levels) {
    context.warn(
        fmt::format("the tree needs {} levels of CASE, and some databases nest only {}; "
                    "if yours refuses it, train with max_leaf_nodes below 2048",
                    levels, portable_levels));
  }
  return writer.write(function, model.labels(), writer.null_branch());
}

/// DuckDB plans an expression in about 700 times its length of memory, and 10 s for each MB.
void check_length(std::size_t bytes, bool is_whole, const Context& context) {
  constexpr std::size_t megabyte = 1'000'000;
  constexpr std::string_view remedy =
      "train with fewer trees or with max_leaf_nodes, or export as c";
  if (bytes > 10 * megabyte) {
    fail<ParameterError>(
        "the SQL is past the limit of 10 MB, at which DuckDB needs 7 GB of memory to plan it; {}",
        remedy);
  }
  if (is_whole && bytes > megabyte) {
    context.warn(
        fmt::format("the SQL takes {:.1f} MB, which a database is slow to plan; for less, {}",
                    static_cast<double>(bytes) / megabyte, remedy));
  }
}

/// The means over the trees of some of the outputs.
struct Means {
  std::vector<std::string> values;
  std::string null_branch;
};

/// Each will be written so many `times`.
Means means_of(const Model& model, const model::TreesModel& trees,
               std::span<const std::size_t> places, std::size_t times, const Context& context) {
  constexpr std::size_t least_bytes = 40;  // Of a split.
  // Databases take expressions 1,000 deep. Up to this many, the sum is rounded as the model's is.
  constexpr std::size_t longest_sum = 500;
  const std::size_t count = trees.trees().size();
  std::vector<LeafFunction> functions;
  std::size_t splits = 0;
  for (const std::size_t place : places) {
    for (const Tree& tree : trees.trees()) {
      context.throw_if_cancelled();
      functions.push_back(
          function_of(trees, tree, [&](auto own) { return output_at(own, place); }));
      splits += std::ranges::count(functions.back().constants, std::optional<double>());
      check_length(splits * least_bytes * times, false, context);
    }
  }
  // The sum and the CASE around it take their part of the depth that SQLite's parser allows.
  const TreeWriter writer(model.schema(), functions, 8);
  Means means = {{}, writer.null_branch()};
  std::size_t bytes = 0;
  for (std::size_t first = 0; first < functions.size(); first += count) {
    std::vector<std::string> terms;
    for (const LeafFunction& function : std::span(functions).subspan(first, count)) {
      bytes += terms.emplace_back(writer.write(function)).size() * times;
      check_length(bytes, &function == &functions.back(), context);
    }
    means.values.push_back(
        fmt::format("{} / {}e0", sql_joined(std::move(terms), "\n+ ", longest_sum), count));
  }
  return means;
}

/// The least mean path of an inlier, by bisection, so that no rounding differs from the model's.
double least_inlier_path(const Isolation& isolation) {
  double outlier = 0;
  double inlier = isolation.decision(0) >= 0 ? 0 : 1e9;
  while (std::nextafter(outlier, inlier) < inlier) {
    const double middle = std::midpoint(outlier, inlier);
    (isolation.decision(middle) >= 0 ? inlier : outlier) = middle;
  }
  return inlier;
}

/// If so, one class's sum tells that of the other.
bool has_whole_votes(const model::TreesModel& trees) {
  return trees.votes_hard() || std::ranges::all_of(trees.trees(), [](const Tree& tree) {
           return tree.shares.size() == tree.leaves.size();
         });
}

std::string forest_label(const Model& model, const model::TreesModel& trees,
                         std::span<const std::size_t> all, const Context& context) {
  const std::span<const std::string> labels = model.labels();
  const auto by_one_mean = [&](std::size_t place, std::size_t label, const std::string& test) {
    const Means mean = means_of(model, trees, {&place, 1}, 1, context);
    return fmt::format("CASE{}\n  WHEN {} {} THEN {}\n  ELSE {}\nEND", mean.null_branch,
                       mean.values.front(), test, sql_quoted(labels[label]),
                       sql_quoted(labels[1 - label]));
  };
  if (const auto& isolation = trees.forest().isolation)
    return by_one_mean(0, 1, ">= " + sql_number(least_inlier_path(*isolation)));
  if (const auto threshold = model.threshold()) {
    const auto positive = static_cast<std::size_t>(model.positive_class().value_or(1));
    return by_one_mean(positive, positive, ">= " + sql_number(*threshold));
  }
  if (labels.size() == 1) return sql_quoted(labels.front());
  if (labels.size() == 2 && has_whole_votes(trees)) return by_one_mean(1, 1, "> 0.5e0");
  Means means = means_of(model, trees, all, labels.size() - 1, context);
  return fmt::format("CASE{}{}\nEND", means.null_branch,
                     sql_highest(sql_costed(std::move(means.values), model.costs()), labels));
}

}  // namespace

std::vector<std::string> to_sql(const Model& model, const model::TreesModel& trees, bool proba,
                                const Context& context) {
  if (!proba && !trees.is_forest()) return {one_tree(model, trees, context)};
  std::vector<std::size_t> all(trees.values_per_row());
  std::iota(all.begin(), all.end(), 0);
  if (!proba && model.task() != Task::regress) return {forest_label(model, trees, all, context)};
  Means means = means_of(model, trees, all, 1, context);
  for (std::string& value : means.values) value = sql_unless(means.null_branch, value);
  return std::move(means.values);
}

}  // namespace hingewood::exporting
