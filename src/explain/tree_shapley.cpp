// A leaf is a product game (see quadrature.hpp). Column j's factor is f_j(t) = t p + (1 - t) q,
// where p is 1 if the row passes all the path's splits on j and else 0, and q is the product of
// those splits' shares of the weight. Its value is the leaf's times the integral of F (p - q) /
// f_j, with F the product of all factors. Summing F over the leaves below each edge, and crediting
// the edge with the change in (p - q) / f_j, does all the leaves in one walk.

#include <algorithm>
#include <map>
#include <utility>

#include "core/parallel.hpp"
#include "core/progress.hpp"
#include "explain/quadrature.hpp"
#include "explain/shapley.hpp"
#include "tree/leaf_outputs.hpp"

namespace hingewood::explaining {
namespace {

constexpr std::size_t none = static_cast<std::size_t>(-1);

/// What a tree's walks share, whatever the row.
struct TreePlan {
  /// `scale` is the tree's share of the forest.
  TreePlan(const Tree& own, bool votes, double scale)
      : tree(&own),
        covers(own.nodes.size()),
        earlier(own.nodes.size(), none),
        outputs(own, votes, scale) {
    for (std::size_t index = covers.size(); index-- > 0;) {
      const TreeNode& node = own.nodes[index];
      covers[index] =
          node.is_leaf ? own.leaves[node.link].weight : covers[index + 1] + covers[node.link];
    }
    link_columns();
  }

  void link_columns() {
    // By column, the depth of the path's last split on it.
    std::map<std::size_t, std::size_t> latest;
    std::vector<std::size_t> path;
    for (std::size_t index = 0; index < covers.size(); ++index) {
      while (index > 0 && path.back() + 1 != index && tree->nodes[path.back()].link != index) {
        const std::size_t column = tree->nodes[path.back()].column;
        latest[column] = earlier[path.back()];
        if (latest[column] == none) latest.erase(column);
        path.pop_back();
      }
      if (tree->nodes[index].is_leaf) continue;
      const auto entry = latest.emplace(std::size_t{tree->nodes[index].column}, none).first;
      earlier[index] = std::exchange(entry->second, path.size());
      path.push_back(index);
      depth = std::max(depth, path.size());
      most_columns = std::max(most_columns, latest.size());
    }
  }

  const Tree* tree;
  std::vector<double> covers;
  /// For each split, the depth of the nearest one above it on the same column, or `none`.
  std::vector<std::size_t> earlier;
  tree::LeafOutputs outputs;
  std::size_t depth = 0;
  std::size_t most_columns = 0;
};

class TreeWalk {
 public:
  TreeWalk(const TreePlan& plan, const Quadrature& rule, std::size_t outputs)
      : plan_(&plan),
        rule_(&rule),
        size_(rule.size()),
        outputs_(outputs),
        levels_(plan.depth + 2),
        products_(levels_.size() * size_),
        slopes_(products_.size()),
        sums_(products_.size() * outputs) {}

  /// Adds to `values`, which are columns x outputs.
  void add(std::span<const double> row, std::span<double> values) {
    const auto& nodes = plan_->tree->nodes;
    std::ranges::copy(rule_->weights, products_.begin());
    levels_[0] = {};
    for (std::size_t depth = 0;;) {
      Level& level = levels_[depth];
      const TreeNode& node = nodes[level.node];
      if (level.children_done == 0) begin(depth, node);
      if (!node.is_leaf && level.children_done < 2) {
        descend(depth, level.children_done++ == 0, row);
        ++depth;
      } else if (depth == 0) {
        return;
      } else {
        ascend(depth--, values);
      }
    }
  }

 private:
  /// A node of the path, and the state of its parent's column after the edge into it.
  struct Level {
    std::size_t node = 0;
    int children_done = 0;
    bool passes = true;
    double share = 1;
    bool counts = false;  ///< Whether the edge changes (p - q) / f.
  };

  void begin(std::size_t depth, const TreeNode& node) {
    double* sums = &sums_[depth * size_ * outputs_];
    std::fill_n(sums, size_ * outputs_, 0.0);
    if (!node.is_leaf) return;
    const double* products = &products_[depth * size_];
    for (const auto [output, value] : plan_->outputs.of(node)) {
      for (std::size_t point = 0; point < size_; ++point)
        sums[(output * size_) + point] = value * products[point];
    }
  }

  void descend(std::size_t depth, bool to_left, std::span<const double> row) {
    const std::size_t parent = levels_[depth].node;
    const TreeNode& node = plan_->tree->nodes[parent];
    const std::size_t child = to_left ? parent + 1 : node.link;
    const double part = plan_->covers[child] / plan_->covers[parent];
    const Level before =
        plan_->earlier[parent] == none ? Level() : levels_[plan_->earlier[parent] + 1];
    const bool passes = before.passes && plan_->tree->goes_left(node, row[node.column]) == to_left;
    const double share = before.share * part;
    levels_[depth + 1] = {child, 0, passes, share, before.passes};

    const double* from = &products_[depth * size_];
    double* to = &products_[(depth + 1) * size_];
    if (!before.passes) {
      for (std::size_t point = 0; point < size_; ++point) to[point] = from[point] * part;
      return;
    }
    double* slopes = &slopes_[(depth + 1) * size_];
    const double present = passes ? 1 : 0;
    // The share cancels from (p - q) / f where p is 0, and leaving it out avoids dividing by it.
    const double absent = passes ? share : 1;
    const double kept = passes ? 1 : share;
    for (std::size_t point = 0; point < size_; ++point) {
      const double t = rule_->points[point];
      const double old_factor = t + ((1 - t) * before.share);
      const double factor = (t * present) + ((1 - t) * absent);
      const double inverse = 1 / (old_factor * factor);
      to[point] = from[point] * kept * factor * factor * inverse;
      slopes[point] = (((present - absent) * old_factor) - ((1 - before.share) * factor)) * inverse;
    }
  }

  void ascend(std::size_t depth, std::span<double> values) {
    const std::size_t column = plan_->tree->nodes[levels_[depth - 1].node].column;
    const double* sums = &sums_[depth * size_ * outputs_];
    double* above = &sums_[(depth - 1) * size_ * outputs_];
    for (std::size_t cell = 0; cell < size_ * outputs_; ++cell) above[cell] += sums[cell];
    if (!levels_[depth].counts) return;
    const double* slopes = &slopes_[depth * size_];
    for (std::size_t output = 0; output < outputs_; ++output) {
      double credit = 0;
      for (std::size_t point = 0; point < size_; ++point)
        credit += slopes[point] * sums[(output * size_) + point];
      values[(column * outputs_) + output] += credit;
    }
  }

  const TreePlan* plan_;
  const Quadrature* rule_;
  std::size_t size_;
  std::size_t outputs_;
  std::vector<Level> levels_;
  // By depth and point: F so far times the rule's weight, the edge's change, and the leaves' sums.
  std::vector<double> products_;
  std::vector<double> slopes_;
  std::vector<double> sums_;
};

}  // namespace

void explain_trees(const model::TreesModel& model, const data::InputRows& input, Explanation& out,
                   const Context& context) {
  const auto trees = model.trees();
  out.method = "exact, along the trees' paths";
  const std::size_t outputs = out.output_names.size();
  const std::size_t width = input.schema().width;
  std::vector<TreePlan> plans;
  std::map<std::size_t, Quadrature> rules;
  const auto points = [](const TreePlan& plan) { return (plan.most_columns / 2) + 1; };
  for (const Tree& tree : trees) {
    context.throw_if_cancelled();
    const TreePlan& plan =
        plans.emplace_back(tree, model.votes_hard(), 1 / static_cast<double>(trees.size()));
    rules.try_emplace(points(plan), points(plan));
    for (std::size_t index = 0; index < plan.covers.size(); ++index) {
      const TreeNode& node = plan.tree->nodes[index];
      if (!node.is_leaf) continue;
      for (const auto [output, value] : plan.outputs.of(node))
        out.base_values[output] += value * (plan.covers[index] / plan.covers[0]);
    }
  }
  ProgressMeter progress(context, std::vector<double>(input.rows(), 1));
  parallel_for(input.rows(), [&](std::size_t row) {
    std::vector<double> cells(width);
    model::tree_rows(input, row, row + 1, context).read_row(0, cells);
    for (const TreePlan& plan : plans) {
      context.throw_if_cancelled();
      TreeWalk(plan, rules.at(points(plan)), outputs).add(cells, RowEntries(out, row).values);
    }
    progress.update(row, 1);
  });
}

}  // namespace hingewood::explaining
