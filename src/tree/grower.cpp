#include "tree/grower.hpp"

#include <algorithm>
#include <limits>
#include <memory>
#include <numeric>
#include <utility>

#include "tree/grown_tree.hpp"
#include "tree/partition.hpp"
#include "tree/pruning.hpp"
#include "tree/split_finder.hpp"

namespace hingewood {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// What a node inherits from its parent.
struct Task {
  std::size_t node = 0;
  std::size_t depth = 0;
  std::size_t constants = 0;
  double lowest_value = -infinity;
  double highest_value = infinity;
};

/// A node whose best split is known.
struct Candidate {
  Task task;
  NodeSplit split;
  double gain;
  double middle_value;

  bool operator<(const Candidate& other) const {
    return gain != other.gain ? gain < other.gain : task.node > other.task.node;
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
    tasks_.emplace_back();
  }

  const GrownTree& grow_depth_first(const TreeData& data) {
    finder_.prepare_depth_first(data, weights_, rows_of(0));
    while (!tasks_.empty()) {
      Task task = tasks_.back();
      tasks_.pop_back();
      Contest contest;
      if (examine(task, contest)) {
        divide(task, finder_.split(), contest.middle_value);
      } else {
        finder_.follow_leaf();
      }
    }
    return tree_;
  }

  const GrownTree& grow_best_first() {
    std::vector<Candidate> heap;
    for (std::size_t leaves = 1;;) {
      for (Task task : std::exchange(tasks_, {})) {
        Contest contest;
        task.constants = 0;  // They are remembered only along one path.
        if (!examine(task, contest)) continue;
        heap.push_back({task, finder_.split(), contest.gain, contest.middle_value});
        std::push_heap(heap.begin(), heap.end());
      }
      if (heap.empty() || leaves >= rules_->most_leaves) return tree_;
      std::pop_heap(heap.begin(), heap.end());
      const Candidate best = std::move(heap.back());
      heap.pop_back();
      const std::size_t added = best.split.has_branches ? best.split.categories.size() - 1 : 1;
      if (leaves + added > rules_->most_leaves) continue;
      leaves += added;
      finder_.forget();
      divide(best.task, best.split, best.middle_value);
    }
  }

 private:
  [[nodiscard]] std::span<const Row> rows_of(std::size_t node) const {
    return std::span(tree_.rows)
        .subspan(tree_.nodes[node].begin, tree_.nodes[node].end - tree_.nodes[node].begin);
  }

  const NodeTotals& load(const Task& task) {
    NodeTotals& totals = tree_.nodes[task.node].totals;
    scorer_->load(rows_of(task.node), totals);
    totals.summary.value = std::clamp(totals.summary.value, task.lowest_value, task.highest_value);
    return totals;
  }

  /// Fills in the node's totals. True if the finder then has a split for it.
  bool examine(Task& task, Contest& contest) {
    const auto rows = rows_of(task.node);
    const NodeTotals& totals = load(task);
    contest.least_weight = rules_->least_weight_share * total_weight_;
    if (totals.is_pure || rows.size() < rules_->least_rows_to_split ||
        task.depth >= rules_->most_depth || totals.weight < 2 * contest.least_weight) {
      return false;
    }
    context_->throw_if_cancelled();
    contest.least_rows = rules_->least_rows;
    contest.lowest_value = task.lowest_value;
    contest.highest_value = task.highest_value;
    return finder_.find(rows, totals.summary.impurity * totals.weight, task.constants, contest) &&
           (rules_->least_decrease == 0 || contest.bar >= rules_->least_decrease * total_weight_);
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

  void divide(const Task& task, const NodeSplit& split, double middle_value) {
    if (split.has_branches) {
      branch(task, split);
      return;
    }
    Task left = task;
    left.node = add_children(task.node, split);
    finder_.follow_split(rows_of(left.node), rows_of(left.node + 1));
    ++left.depth;
    Task right = left;
    ++right.node;
    if (const auto trend = rules_->trends.empty() ? 0 : rules_->trends[split.column]; trend != 0) {
      (trend > 0 ? left : right).highest_value = middle_value;
      (trend > 0 ? right : left).lowest_value = middle_value;
    }
    tasks_.push_back(right);
    tasks_.push_back(left);
  }

  /// One category after another goes left. The last, which also gets unseen ones, is that of the
  /// missing values, or else the heaviest.
  void branch(Task task, const NodeSplit& split) {
    const auto rows = rows_of(task.node);
    const NodeCodes codes = finder_.codes(rows, split.column);
    std::vector<double> weights(split.categories.size());
    for (std::size_t member = 0; member < rows.size(); ++member) {
      weights[std::ranges::lower_bound(split.categories, codes.codes[member]) -
              split.categories.begin()] += weights_[rows[member]];
    }
    const bool saw_missing = finder_.is_missing(split.column, codes.high);
    const Code last = saw_missing
                          ? codes.high
                          : split.categories[std::ranges::max_element(weights) - weights.begin()];

    NodeSplit one = {.column = split.column, .categories = split.categories};
    ++task.depth;
    for (const Code category : split.categories) {
      if (category == last) continue;
      context_->throw_if_cancelled();
      one.goes_left.assign(one.categories.size(), false);
      const auto place = std::ranges::find(one.categories, category);
      one.goes_left[place - one.categories.begin()] = true;
      const bool continues = one.categories.size() < split.categories.size();
      if (continues) load(task);
      const std::size_t parent = std::exchange(task.node, add_children(task.node, one));
      tree_.nodes[parent].split.continues = continues;
      tree_.nodes[parent].has_branches = true;
      // Keeping every right side would take quadratic memory, and only the left one is listed.
      tree_.category_sides.back() = std::vector<std::uint32_t>();
      tasks_.push_back(task);
      ++task.node;
      one.categories.erase(place);
    }
    tasks_.push_back(task);
  }

  const GrowthRules* rules_;
  const Context* context_;
  std::span<const double> weights_;
  double total_weight_;
  std::unique_ptr<Scorer> scorer_;
  SplitFinder finder_;
  Partitioner partitioner_;
  GrownTree tree_;
  std::vector<Task> tasks_;
};

}  // namespace

Tree grow_tree(const TreeData& data, const CodedColumns& columns, const GrowthRules& rules,
               TreeSample sample, const Context& context) {
  const auto weights = sample.weights;
  Grower grower(data, columns, rules, std::move(sample), context);
  return (rules.most_leaves == 0 ? grower.grow_depth_first(data) : grower.grow_best_first())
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

}  // namespace hingewood
