#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "data/spelling.hpp"
#include "hingewood/explain.hpp"
#include "hingewood/printable.hpp"
#include "model/branches.hpp"
#include "model/tree_predictor.hpp"

namespace hingewood {

std::vector<std::string> path_sentences(const Model& model, const Table& table,
                                        const Context& context) {
  if (!std::holds_alternative<TreeParams>(model.params())) {
    fail<ParameterError>("only a single tree has one path for a row; train the model tree");
  }
  const Tree& tree = model.trees().front();
  const BranchNamer namer(tree, model.schema());
  const auto leaves = leaf_nodes(model, table, context);
  const Predictions predictions =
      model.predict_rows(table, {.probabilities = model.task() == Task::classify},
                         {.threads = context.threads, .cancel = context.cancel});
  const InputRows input(table, model.schema(), {.cancel = context.cancel});
  const auto is_missing = [&](std::size_t row, std::size_t column) {
    bool found = false;
    tree_rows(input, row, row + 1, context).for_each_stored(0, [&](std::size_t own, double cell) {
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
      const auto way = std::ranges::max_element(branches, {}, [&](const Branch& branch) {
        return branch.node <= leaf ? branch.node : 0;
      });
      const std::size_t column = tree.nodes[node].column;
      node = way->node;
      reasons += reasons.empty() ? "Because " : (node == leaf ? ", and " : ", ");
      reasons += way->condition;
      if (way->is_default && is_missing(row, column))
        reasons += " (it is missing or unseen, and so goes this way)";
    }
    std::string outcome =
        predictions.values.empty() ? "" : fmt::format("{:.6g}", predictions.values[row]);
    if (outcome.empty()) {
      const auto label = static_cast<std::size_t>(predictions.classes[row]);
      outcome = fmt::format("{} with probability {:.3g}", printable(model.labels()[label]),
                            predictions.probabilities[(row * model.labels().size()) + label]);
    }
    sentences.push_back(fmt::format(
        "{}, the tree predicts {}, from {}.", reasons.empty() ? "As for every row" : reasons,
        outcome, counted(tree.leaves[tree.nodes[leaf].link].rows, "training row")));
  }
  return sentences;
}

}  // namespace hingewood
