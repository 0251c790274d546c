#include "tree/grower.hpp"

#include <algorithm>
#include <memory>
#include <numeric>
#include <utility>

#include "core/order_statistics.hpp"
#include "tree/grown_tree.hpp"
#include "tree/prune/pruning.hpp"
#include "tree/split/partition.hpp"
#include "tree/split/split_finder.hpp"

namespace hingewood::tree {
namespace {

/// What a node inherits from its parent.
struct OpenNode {
  std::size_t node = 0;
  std::size_t depth = 0;
  std::size_t constants = 0;
  double lower_bound = -BestSplit::infinity;
  double upper_bound = BestSplit::infinity;
};

/// A node whose best split is known.
struct Candidate {
  OpenNode open;
  NodeSplit split;
  double gain;
  double middle_value;

  bool operator<(const Candidate& other) const {
    return gain != other.gain ? gain < other.gain : open.node > other.open.node;
  }
};

class Grower {
 public:
  Grower(const TreeData& data, const CodedColumns& columns, const GrowthRules& rules,
         TreeSample sample, const Context& context)
      : rules_(&rules),
        context_(&context),
        weights_(sample.weights),
        total_weight_(std::reduce(weights_.begin(), weights_.end())),
        scorer_((data.class_count > 0 ? make_class_scorer : make_value_scorer)(rules.criterion,
                                                                               data, weights_)),
        finder_(columns, rules, std::move(sample.columns), *scorer_, sample.random),
        partitioner_(columns, rules.tidy_thresholds) {
    tree_.rows.resize(weights_.size() + simd::node_padding);
    std::uint32_t count = 0;
    for (Row row = 0; row < weights_.size(); ++row) {
      tree_.rows[count] = row;
      count += weights_[row] > 0 ? 1 : 0;
    }
    tree_.nodes.reserve(std::min<std::size_t>(2 * std::size_t{count}, 1U << 16U));
    tree_.nodes.emplace_back(0, count);
    open_nodes_.emplace_back();
  }

  const GrownTree& grow_depth_first(const TreeData& data) {
    finder_.prepare_depth_first(data, weights_, rows_of(0));
    while (!open_nodes_.empty()) {
      OpenNode open = open_nodes_.back();
      open_nodes_.pop_back();
      BestSplit record;
      if (find_split(open, record)) {
        divide(open, finder_.split(), record.middle_value);
      } else {
        finder_.follow_leaf();
      }
    }
    return tree_;
  }

  const GrownTree& grow_best_first() {
    std::vector<Candidate> heap;
    for (std::size_t leaves = 1;;) {
      for (OpenNode open : std::exchange(open_nodes_, {})) {
        BestSplit record;
        open.constants = 0;  // They are remembered only along one path.
        if (!find_split(open, record)) continue;
        heap.push_back({open, finder_.split(), record.gain, record.middle_value});
        std::push_heap(heap.begin(), heap.end());
      }
      if (heap.empty() || leaves >= rules_->max_leaves) return tree_;
      std::pop_heap(heap.begin(), heap.end());
      const Candidate best = std::move(heap.back());
      heap.pop_back();
      const std::size_t added = best.split.has_branches ? best.split.categories.size() - 1 : 1;
      if (leaves + added > rules_->max_leaves) continue;
      leaves += added;
      finder_.forget();
      divide(best.open, best.split, best.middle_value);
    }
  }

 private:
  [[nodiscard]] std::span<const Row> rows_of(std::size_t node) const {
    return std::span(tree_.rows)
        .subspan(tree_.nodes[node].begin, tree_.nodes[node].end - tree_.nodes[node].begin);
  }

  const NodeTotals& load(const OpenNode& open) {
    NodeTotals& totals = tree_.nodes[open.node].totals;
    scorer_->load(rows_of(open.node), totals);
    totals.summary.value = std::clamp(totals.summary.value, open.lower_bound, open.upper_bound);
    return totals;
  }

  /// Fills in the node's totals. True if the finder then has a split for it.
  bool find_split(OpenNode& open, BestSplit& record) {
    const auto rows = rows_of(open.node);
    const NodeTotals& totals = load(open);
    record.min_weight = rules_->min_weight_share * total_weight_;
    if (totals.is_pure || rows.size() < rules_->min_rows_to_split ||
        open.depth >= rules_->max_depth || totals.weight < 2 * record.min_weight) {
      return false;
    }
    context_->throw_if_cancelled();
    record.min_rows = rules_->min_rows;
    record.lower_bound = open.lower_bound;
    record.upper_bound = open.upper_bound;
    return finder_.find(rows, totals.summary.impurity * totals.weight, open.constants, record) &&
           (rules_->min_decrease == 0 || record.to_beat >= rules_->min_decrease * total_weight_);
  }

  /// Makes the two children, and returns the left one's number.
  std::size_t add_children(std::size_t node, const NodeSplit& split) {
    const std::uint32_t middle =
        partitioner_.apply(split, finder_.codes(rows_of(node), split.column), tree_, node);
    const std::size_t left = tree_.nodes[node].left =
        static_cast<std::uint32_t>(tree_.nodes.size());
    const std::uint32_t begin = tree_.nodes[node].begin;
    const std::uint32_t end = tree_.nodes[node].end;
    tree_.nodes.emplace_back(begin, middle);
    tree_.nodes.emplace_back(middle, end);
    return left;
  }

  void divide(const OpenNode& open, const NodeSplit& split, double middle_value) {
    if (split.has_branches) {
      branch(open, split);
      return;
    }
    OpenNode left = open;
    left.node = add_children(open.node, split);
    finder_.follow_split(rows_of(left.node), rows_of(left.node + 1));
    ++left.depth;
    OpenNode right = left;
    ++right.node;
    if (const auto direction = rules_->directions.empty() ? 0 : rules_->directions[split.column];
        direction != 0) {
      (direction > 0 ? left : right).upper_bound = middle_value;
      (direction > 0 ? right : left).lower_bound = middle_value;
    }
    open_nodes_.push_back(right);
    open_nodes_.push_back(left);
  }

  /// One category after another goes left. The last, which also gets unseen ones, is that of the
  /// missing values, or else the heaviest.
  void branch(OpenNode open, const NodeSplit& split) {
    const auto rows = rows_of(open.node);
    const NodeCodes codes = finder_.codes(rows, split.column);
    std::vector<double> weights(split.categories.size());
    for (std::size_t member = 0; member < rows.size(); ++member) {
      weights[std::ranges::lower_bound(split.categories, codes.codes[member]) -
              split.categories.begin()] += weights_[rows[member]];
    }
    const bool saw_missing = finder_.is_missing(split.column, codes.high);
    const Code last = saw_missing ? codes.high : split.categories[argmax(weights)];

    NodeSplit one = {.column = split.column, .categories = split.categories};
    ++open.depth;
    for (const Code category : split.categories) {
      if (category == last) continue;
      context_->throw_if_cancelled();
      one.goes_left.assign(one.categories.size(), false);
      const auto place = std::ranges::find(one.categories, category);
      one.goes_left[place - one.categories.begin()] = true;
      const bool continues = one.categories.size() < split.categories.size();
      if (continues) load(open);
      const std::size_t parent = std::exchange(open.node, add_children(open.node, one));
      tree_.nodes[parent].split.continues = continues;
      tree_.nodes[parent].has_branches = true;
      // Keeping every right side would take quadratic memory, and only the left one is listed.
      tree_.category_sides.back() = std::vector<std::uint32_t>();
      open_nodes_.push_back(open);
      ++open.node;
      one.categories.erase(place);
    }
    open_nodes_.push_back(open);
  }

  const GrowthRules* rules_;
  const Context* context_;
  std::span<const double> weights_;
  double total_weight_;
  std::unique_ptr<Scorer> scorer_;
  SplitFinder finder_;
  Partitioner partitioner_;
  GrownTree tree_;
  std::vector<OpenNode> open_nodes_;
};

}  // namespace

Tree grow_tree(const TreeData& data, const CodedColumns& columns, const GrowthRules& rules,
               TreeSample sample, const Context& context) {
  const auto weights = sample.weights;
  Grower grower(data, columns, rules, std::move(sample), context);
  return (rules.max_leaves == 0 ? grower.grow_depth_first(data) : grower.grow_best_first())
      .finish(data, weights, rules);
}

Tree grow_pruned_tree(const TreeData& data, const CodedColumns& columns, const GrowthRules& rules,
                      std::optional<double> alpha, const TreeSample& sample,
                      const Context& context) {
  const auto grow = [&](std::span<const double> weights) {
    return grow_tree(data, columns, rules, {weights, sample.columns, sample.random}, context);
  };
  Tree tree = grow(sample.weights);
  if (!alpha)
    alpha = cross_validated_alpha(tree, data, sample.weights, sample.random.branch(0).next(), grow,
                                  context);
  return prune(std::move(tree), *alpha);
}

}  // namespace hingewood::tree
