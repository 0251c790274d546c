// A leaf is a box, so the least change that reaches it moves each column that lies outside.

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

#include "explain/counterfactual/what_if.hpp"
#include "tree/leaf_shares.hpp"

namespace hingewood::explaining {
namespace {

struct Turn {
  const TreeNode* node;
  bool goes_left;
};

bool takes(const Tree& tree, std::span<const Turn> turns, double cell) {
  return std::ranges::all_of(
      turns, [&](const Turn& turn) { return tree.goes_left(*turn.node, cell) == turn.goes_left; });
}

/// Thresholds lie between training values, so what is next to one is in the training range.
std::optional<double> nearest_value(const Tree& tree, std::span<const Turn> turns,
                                    const Domain& domain, double cell) {
  if (!domain.is_numeric) {
    const auto found = std::ranges::find_if(domain.categories,
                                            [&](double code) { return takes(tree, turns, code); });
    return found == domain.categories.end() ? std::nullopt : std::optional(*found);
  }
  double above = -std::numeric_limits<double>::infinity();
  double up_to = -above;
  for (const auto& [node, goes_left] : turns) {
    if (goes_left) up_to = std::min(up_to, node->threshold);
    if (!goes_left) above = std::max(above, node->threshold);
  }
  if (above >= up_to) return std::nullopt;
  if (std::isnan(cell)) cell = std::midpoint(domain.low, domain.high);
  double value = domain.multiple(domain.count_up_to(std::min(cell, up_to)));
  if (value <= above) value = domain.multiple(domain.count_above(above));
  if (value > above && value <= up_to) return value;
  // The box is narrower than a step.
  if (domain.is_whole) return std::nullopt;
  return cell > up_to ? up_to : std::nextafter(above, up_to);
}

std::optional<Edits> edits_to(const WhatIf& question, const Tree& tree,
                              std::span<const Turn> path) {
  std::map<std::size_t, std::vector<Turn>> by_column;
  for (const Turn& turn : path) by_column[turn.node->column].push_back(turn);
  Edits edits;
  for (const auto& [column, turns] : by_column) {
    const Domain& domain = question.domains[column];
    if (takes(tree, turns, question.cell(column))) continue;
    const auto value = nearest_value(tree, turns, domain, question.cell(column));
    if (domain.is_fixed || !value) return std::nullopt;
    edits.emplace_back(column, *value);
  }
  return edits;
}

}  // namespace

Answer least_change_of_tree(const WhatIf& question, const Tree& tree) {
  const auto shares = tree::leaf_shares(tree);
  Answer answer = {.is_exact = true};
  std::vector<Turn> path;
  for (const TreeNode& node : tree.nodes) {
    if (!node.is_leaf) {
      path.push_back({&node, true});
      continue;
    }
    question.context.throw_if_cancelled();
    std::vector<double> probabilities(tree.class_count);
    for (const auto& [label, share] : shares[node.link]) probabilities[label] = share;
    if (question.wanted[question.model->class_for(probabilities)]) {
      if (const auto edits = edits_to(question, tree, path))
        question.keep_least(answer.edits, *edits);
    }
    // In depth-first order, the next node is the right child of the last split that went left.
    while (!path.empty() && !path.back().goes_left) path.pop_back();
    if (!path.empty()) path.back().goes_left = false;
  }
  return answer;
}

}  // namespace hingewood::explaining
