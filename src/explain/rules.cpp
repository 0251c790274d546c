#include <algorithm>
#include <cmath>
#include <utility>

#include "core/fail.hpp"
#include "data/spelling.hpp"
#include "hingewood/printable.hpp"
#include "hingewood/tree_model.hpp"
#include "model/branches.hpp"
#include "model/tree_predictor.hpp"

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

/// Says what the rows that reach a node are like.
class Outcomes {
 public:
  Outcomes(const Model& model, const Tree& tree)
      : model_(&model),
        tree_(&tree),
        labels_(model.labels()),
        statistics_(node_statistics(tree)),
        digits_(labels_.empty() ? digits_for(statistics_.values) : 0) {}

  [[nodiscard]] std::string of(std::size_t node) const {
    const std::string rows = counted(statistics_.rows[node], "row");
    if (!tree_->nodes[node].is_leaf) return fmt::format(" ({})", rows);
    if (labels_.empty())
      return fmt::format(" -> {:.{}g} ({})", statistics_.values[node], digits_, rows);
    const auto shares =
        std::span(statistics_.values).subspan(node * labels_.size(), labels_.size());
    std::string listed;
    for (std::size_t label = 0; label < shares.size(); ++label) {
      if (shares[label] == 0) continue;
      listed += fmt::format("{}{}: {:.3g}", listed.empty() ? "" : ", ", printable(labels_[label]),
                            shares[label]);
    }
    const std::int32_t best = model_->class_for(shares);
    return fmt::format(" -> {} ({}; {})", printable(labels_[best]), rows, listed);
  }

 private:
  const Model* model_;
  const Tree* tree_;
  std::span<const std::string> labels_;
  NodeStatistics statistics_;
  int digits_;
};

}  // namespace

std::string rules(const Model& model) {
  const Tree& tree = tree_predictor(model).trees().front();
  if (!std::holds_alternative<TreeParams>(model.params())) {
    fail<ParameterError>("a forest has no one set of rules; take a tree of it with single_tree");
  }
  const Outcomes outcomes(model, tree);
  if (tree.nodes.front().is_leaf) return "all rows" + outcomes.of(0) + "\n";

  const BranchNamer namer(tree, model.schema());
  std::vector<std::pair<Branch, std::size_t>> pending;
  const auto open = [&](std::size_t node, std::size_t depth) {
    std::vector<Branch> branches = namer.branches(node);
    for (; !branches.empty(); branches.pop_back()) {
      pending.emplace_back(std::move(branches.back()), depth);
    }
  };
  std::string text;
  bool has_defaults = false;
  for (open(0, 0); !pending.empty();) {
    const auto [branch, depth] = std::move(pending.back());
    pending.pop_back();
    text += fmt::format("{}{}{}{}\n", indentation(depth), branch.condition,
                        outcomes.of(branch.node), branch.is_default ? " *" : "");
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

}  // namespace hingewood
