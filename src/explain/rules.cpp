// A single tree in words: all its rules, or the path of a row.

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/fail.hpp"
#include "hingewood/explain.hpp"
#include "hingewood/printable.hpp"
#include "model/trees/branches.hpp"
#include "model/trees/outcomes.hpp"
#include "model/trees/trees_model.hpp"
#include "text/messages.hpp"

namespace hingewood {
namespace {

/// Deeper lines give their depth as a number, or the text would grow with the square of it.
constexpr std::size_t most_indents = 16;

std::string indentation(std::size_t depth) {
  std::string text;
  for (std::size_t level = 0; level < std::min(depth, most_indents); ++level) text += "|   ";
  return depth > most_indents ? fmt::format("{}[{}] ", text, depth) : text;
}

/// Six digits of the values' spread, however far from zero they lie.
int digits_for(std::span<const double> values) {
  const auto [low, high] = std::ranges::minmax(values);
  const double ratio = std::max(std::abs(low), std::abs(high)) / (high - low);
  if (!std::isfinite(ratio)) return 15;
  return static_cast<int>(std::clamp(6 + std::floor(std::log10(ratio)), 6.0, 17.0));
}

/// What a leaf predicts and its rows, with each class's share.
std::string leaf_text(const Model& model, std::span<const double> outputs, int digits,
                      std::string_view rows) {
  std::string predicted;
  std::string listed;
  for (const auto& [prefix, labels, values, best] : model::outcomes_of(model, outputs)) {
    predicted += fmt::format(
        "{}{}{}", predicted.empty() ? "" : ", ", printable(prefix),
        labels.empty() ? fmt::format("{:.{}g}", model::node_value(model, values[0]), digits)
                       : printable(labels[best]));
    const char* before = "; ";
    for (std::size_t label = 0; label < labels.size(); ++label) {
      if (values[label] == 0) continue;
      listed += fmt::format("{}{}: {:.3g}", std::exchange(before, ", "), printable(labels[label]),
                            values[label]);
    }
  }
  return fmt::format(" -> {} ({}{})", predicted, rows, listed);
}

}  // namespace

std::string rules(const Model& model) {
  const model::TreesModel& trees = model::trees_model(model);
  if (trees.is_forest())
    fail<ParameterError>("a forest has no one set of rules; take a tree of it with single_tree");
  const Tree& tree = trees.trees().front();
  const NodeStatistics statistics = node_statistics(tree);
  const std::size_t width = tree.outputs();
  const int digits = tree.class_count == 0 ? digits_for(statistics.values) : 0;
  const auto outcome = [&](std::size_t node) {
    const std::string rows = text::counted(statistics.rows[node], "row");
    if (!tree.nodes[node].is_leaf) return fmt::format(" ({})", rows);
    return leaf_text(model, std::span(statistics.values).subspan(node * width, width), digits,
                     rows);
  };
  if (tree.nodes.front().is_leaf) return "all rows" + outcome(0) + "\n";

  const model::BranchNamer namer(tree, model.schema());
  std::vector<std::pair<model::Branch, std::size_t>> pending;
  const auto open = [&](std::size_t node, std::size_t depth) {
    std::vector<model::Branch> branches = namer.branches(node);
    for (; !branches.empty(); branches.pop_back()) {
      pending.emplace_back(std::move(branches.back()), depth);
    }
  };
  std::string text;
  bool has_defaults = false;
  for (open(0, 0); !pending.empty();) {
    const auto [branch, depth] = std::move(pending.back());
    pending.pop_back();
    text += fmt::format("{}{}{}{}\n", indentation(depth), branch.condition, outcome(branch.node),
                        branch.is_default ? " *" : "");
    has_defaults = has_defaults || branch.is_default;
    if (!tree.nodes[branch.node].is_leaf) open(branch.node, depth + 1);
  }
  if (has_defaults) text += "\n* Missing values go this way; training had none here.\n";
  if (!tree.category_lists.empty()) {
    text += has_defaults ? "" : "\n";
    text += "A category that training never saw goes where missing values do.\n";
  }
  return text;
}

std::vector<std::string> path_sentences(const Model& model, const Table& table,
                                        const Context& context) {
  if (!summarise(model).has_rules) {
    fail<ParameterError>("only a single tree has one path for a row; train the model tree");
  }
  const Tree& tree = model.trees().front();
  const model::BranchNamer namer(tree, model.schema());
  const auto leaves = leaf_nodes(model, table, context);
  const Predictions predictions =
      model.predict_rows(table, {.probabilities = model.task() == Task::classify},
                         {.threads = context.threads, .cancel = context.cancel});
  const data::InputRows input(table, model.schema(), {.cancel = context.cancel});
  const auto is_missing = [&](std::size_t row, std::size_t column) {
    bool found = false;
    model::tree_rows(input, row, row + 1, context)
        .for_each_stored(0, [&](std::size_t own, double cell) {
          found = found || (own == column && std::isnan(cell));
        });
    return found;
  };
  std::vector<std::string> sentences;
  for (std::size_t row = 0; row < leaves.size(); ++row) {
    context.throw_if_cancelled();
    const auto leaf = static_cast<std::size_t>(leaves[row]);
    std::string reasons;
    for (std::size_t node = 0; node != leaf;) {
      // A subtree's nodes follow its root, so the way is the last branch that starts by the leaf.
      const auto branches = namer.branches(node);
      const auto way = std::ranges::max_element(branches, {}, [&](const model::Branch& branch) {
        return branch.node <= leaf ? branch.node : 0;
      });
      const std::size_t column = tree.nodes[node].column;
      node = way->node;
      reasons += reasons.empty() ? "Because " : (node == leaf ? ", and " : ", ");
      reasons += way->condition;
      if (way->is_default && is_missing(row, column))
        reasons += " (it is missing or unseen, and so goes this way)";
    }
    const auto& outputs =
        predictions.values.empty() ? predictions.probabilities : predictions.values;
    std::string outcome;
    for (const auto& [prefix, labels, values, best] : model::outcomes_of(
             model, std::span(outputs).subspan(row * tree.outputs(), tree.outputs()))) {
      outcome += (outcome.empty() ? "" : " and ") + printable(prefix);
      outcome += labels.empty() ? fmt::format("{:.6g}", model::node_value(model, values[0]))
                                : fmt::format("{} with probability {:.3g}", printable(labels[best]),
                                              values[best]);
    }
    sentences.push_back(fmt::format(
        "{}, the tree predicts {}, from {}.", reasons.empty() ? "As for every row" : reasons,
        outcome, text::counted(tree.leaves[tree.nodes[leaf].link].rows, "training row")));
  }
  return sentences;
}

}  // namespace hingewood
