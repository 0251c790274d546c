#include "tree/grower.hpp"

#include <algorithm>
#include <memory>
#include <numeric>
#include <ranges>
#include <utility>

#include "core/order_statistics.hpp"
#include "core/tasks.hpp"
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
  bool grows_apart = false;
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

/// What the subtrees of one tree share.
struct Growth {
  const TreeData* data;
  const CodedColumns* columns;
  const GrowthRules* rules;
  const TreeSample* sample;
  const Context* context;
  double total_weight;
  /// A child with so many rows grows apart from a sibling that also has them.
  std::size_t rows_to_spawn;
};

/// Grows the tree whose root holds its rows.
class Grower {
 public:
  Grower(const Growth& growth, Scorer& scorer, GrownTree& tree, const OpenNode& root, Random random)
      : growth_(&growth),
        rules_(growth.rules),
        scorer_(&scorer),
        finder_(*growth.columns, *rules_, growth.sample->columns, tree.nodes[0].end, scorer,
                random),
        partitioner_(*growth.columns, tree.nodes[0].end, rules_->tidy_thresholds),
        tree_(&tree),
        open_nodes_{root} {}

  /// It hands some nodes to `spawn`, and leaves them as they are.
  void grow_depth_first(FunctionRef<void(const OpenNode&)> spawn) {
    finder_.prepare_depth_first(*growth_->data, growth_->sample->weights, rows_of(0));
    while (!open_nodes_.empty()) {
      OpenNode open = open_nodes_.back();
      open_nodes_.pop_back();
      BestSplit record;
      if (open.grows_apart || !find_split(open, record)) {
        finder_.follow_leaf();
        continue;
      }
      const std::size_t earlier = open_nodes_.size();
      divide(open, finder_.split(), record.middle_value);
      if (rows_of(open.node).size() < 2 * growth_->rows_to_spawn) continue;
      bool keeps_one = false;
      for (OpenNode& child : std::span(open_nodes_).subspan(earlier) | std::views::reverse) {
        if (rows_of(child.node).size() < growth_->rows_to_spawn || !std::exchange(keeps_one, true))
          continue;
        spawn(child);
        child.grows_apart = true;
      }
    }
  }

  void grow_best_first() {
    std::vector<Candidate> heap;
    for (std::size_t leaves = 1;;) {
      for (OpenNode open : std::exchange(open_nodes_, {})) {
        BestSplit record;
        open.constants = 0;  // They are remembered only along one path.
        if (!find_split(open, record)) continue;
        heap.push_back({open, finder_.split(), record.gain, record.middle_value});
        std::push_heap(heap.begin(), heap.end());
      }
      if (heap.empty() || leaves >= rules_->max_leaves) return;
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
    return tree_->rows_of(node);
  }

  const NodeTotals& load(const OpenNode& open) {
    NodeTotals& totals = tree_->nodes[open.node].totals;
    scorer_->load(rows_of(open.node), totals);
    totals.summary.value = std::clamp(totals.summary.value, open.lower_bound, open.upper_bound);
    return totals;
  }

  /// Fills in the node's totals. True if the finder then has a split for it.
  bool find_split(OpenNode& open, BestSplit& record) {
    const auto rows = rows_of(open.node);
    const NodeTotals& totals = load(open);
    record.min_weight = rules_->min_weight_share * growth_->total_weight;
    if (totals.is_pure || rows.size() < rules_->min_rows_to_split ||
        open.depth >= rules_->max_depth || totals.weight < 2 * record.min_weight) {
      return false;
    }
    growth_->context->throw_if_cancelled();
    record.min_rows = rules_->min_rows;
    record.lower_bound = open.lower_bound;
    record.upper_bound = open.upper_bound;
    return finder_.find(rows, totals.summary.impurity * totals.weight, open.constants, record) &&
           (rules_->min_decrease == 0 ||
            record.to_beat >= rules_->min_decrease * growth_->total_weight);
  }

  /// Makes the two children, and returns the left one's number.
  std::size_t add_children(std::size_t node, const NodeSplit& split) {
    return tree_->add_children(
        node, partitioner_.apply(split, finder_.codes(rows_of(node), split.column), *tree_, node));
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
              split.categories.begin()] += growth_->sample->weights[rows[member]];
    }
    const bool saw_missing = finder_.is_missing(split.column, codes.high);
    const Code last = saw_missing ? codes.high : split.categories[argmax(weights)];

    NodeSplit one = {.column = split.column, .categories = split.categories};
    ++open.depth;
    for (const Code category : split.categories) {
      if (category == last) continue;
      growth_->context->throw_if_cancelled();
      one.goes_left.assign(one.categories.size(), false);
      const auto place = std::ranges::find(one.categories, category);
      one.goes_left[place - one.categories.begin()] = true;
      const bool continues = one.categories.size() < split.categories.size();
      if (continues) load(open);
      const std::size_t parent = std::exchange(open.node, add_children(open.node, one));
      tree_->nodes[parent].split.continues = continues;
      tree_->nodes[parent].has_branches = true;
      // Keeping every right side would take quadratic memory, and only the left one is listed.
      tree_->category_sides.back() = std::vector<std::uint32_t>();
      open_nodes_.push_back(open);
      ++open.node;
      one.categories.erase(place);
    }
    open_nodes_.push_back(open);
  }

  const Growth* growth_;
  const GrowthRules* rules_;
  Scorer* scorer_;
  SplitFinder finder_;
  Partitioner partitioner_;
  GrownTree* tree_;
  std::vector<OpenNode> open_nodes_;
};

/// A scorer takes a pass over all the rows to set up, so each thread keeps its own.
using Scorers = PerThread<std::unique_ptr<Scorer>>;

Task growing(const Growth& growth, Scorers& scorers, GrownTree& tree, const OpenNode& root,
             Random random) {
  return {[&growth, &scorers, &tree, root, random](FunctionRef<void(Task)> spawn) {
    std::unique_ptr<Scorer>& scorer = scorers.own();
    if (!scorer)
      scorer = make_scorer(growth.rules->criterion, *growth.data, growth.sample->weights);
    Grower grower(growth, *scorer, tree, root, random);
    if (growth.rules->max_leaves > 0) {
      grower.grow_best_first();
      return;
    }
    grower.grow_depth_first([&](OpenNode open) {
      const auto rows = tree.rows_of(open.node);
      GrownTree& subtree =
          tree.subtrees.emplace_back(open.node, GrownTree({rows.begin(), rows.end()})).second;
      const Random own = random.branch(std::exchange(open.node, 0));
      open.constants = 0;
      spawn(growing(growth, scorers, subtree, open, own));
    });
  }};
}

}  // namespace

Tree grow_tree(const TreeData& data, const CodedColumns& columns, const GrowthRules& rules,
               const TreeSample& sample, const Context& context) {
  GrownTree tree(rows_with_weight(sample.weights));
  const std::size_t rows = tree.rows_of(0).size();
  // By the data alone, since each subtree draws from a stream of its own.
  const std::size_t rows_to_spawn =
      rules.spawns_subtrees ? std::max<std::size_t>(rows / 128, 1024) : rows;
  const Growth growth = {&data,        &columns,
                         &rules,       &sample,
                         &context,     std::reduce(sample.weights.begin(), sample.weights.end()),
                         rows_to_spawn};
  Scorers scorers;
  run_tasks(growing(growth, scorers, tree, {}, sample.random));
  tree.join_subtrees();
  return std::move(tree).finish(data, sample.weights, rules);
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
