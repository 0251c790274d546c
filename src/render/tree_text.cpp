#include "render/tree_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "hingewood/explain.hpp"

namespace hingewood::render {

TextRows tree_summary(const Model& model, const Summary& summary) {
  if (!summary.trees) return {};
  const TreesSummary& trees = *summary.trees;
  const std::string size = with_commas(trees.leaves) + (trees.leaves == 1 ? " leaf" : " leaves");
  if (trees.is_single) {
    const std::string pruning = fmt::format(", {} with ccp_alpha {:.4g}",
                                            trees.proof ? "searched" : "pruned", trees.ccp_alpha);
    TextRows rows = {{"Tree", fmt::format("{}, depth {}{}", size, trees.depth,
                                          trees.ccp_alpha > 0 ? pruning : "")}};
    if (!trees.proof) return rows;
    const TreeProof& proof = *trees.proof;
    rows.push_back(
        {"Objective",
         fmt::format("{:.6g}, lower bound {:.6g}: {}", proof.objective, proof.lower_bound,
                     proof.is_optimal() ? "optimal" : "not proven optimal")});
    std::vector<std::string> names;
    names.reserve(proof.restricted_columns.size());
    for (const std::size_t column : proof.restricted_columns)
      names.push_back(column_name(model.schema(), column));
    if (!names.empty())
      rows.push_back({"The bound covers", "only some sets of the categories of " + join(names)});
    return rows;
  }
  TextRows rows = {{"Trees", fmt::format("{}, with {} in all", with_commas(trees.count), size)}};
  if (const auto score = trees.out_of_bag->score) {
    const bool classifies = model.task() == Task::classify;
    const std::string figure =
        classifies ? fmt::format("{:.3f}%", 100 * *score) : fmt::format("{:.4f}", *score);
    rows.push_back({classifies ? "Out-of-bag accuracy" : "Out-of-bag R2",
                    std::isnan(*score) ? "undefined, since too few rows were out of bag" : figure});
    if (model.threshold() || !model.costs().empty())
      rows.back()[1] += model.threshold() ? ", before the threshold" : ", before the costs";
  }
  return rows;
}

std::string importance_listing(const Model& model, const Summary& summary) {
  if (!summary.trees) return "";
  const Schema& schema = model.schema();
  const std::vector<double> impurity = feature_importances(model);
  const std::vector<double>& shuffled = summary.trees->out_of_bag->importances;
  std::vector<std::size_t> order(schema.width);
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::size_t column) { return impurity[column] == 0; });
  if (order.empty()) return "";
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t column) {
    return shuffled.empty() || std::isnan(shuffled[column]) ? impurity[column] : shuffled[column];
  });
  TextRows rows = {{"Column", "Importance", shuffled.empty() ? "" : "Out-of-bag importance"}};
  rows.reserve(order.size() + 1);
  for (const std::size_t column : order) {
    rows.push_back({column_name(schema, column), fmt::format("{:.4f}", impurity[column]),
                    shuffled.empty() ? "" : fmt::format("{:.4f}", shuffled[column])});
  }
  std::string note =
      fmt::format("Importance is the column's share of the {}.\n",
                  model.task() == Task::outliers ? "variance in path length"
                                                 : "impurity that the splits remove");
  if (!shuffled.empty()) {
    note += fmt::format("Out of bag, it is the fall in a tree's {} when the column is shuffled.\n",
                        model.task() == Task::regress ? "R2" : "balanced accuracy");
  }
  return listing(rows, 1) + note;
}

}  // namespace hingewood::render
