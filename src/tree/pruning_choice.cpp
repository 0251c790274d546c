#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "tree/cell_at.hpp"
#include "tree/node_sums.hpp"
#include "tree/pruning.hpp"
#include "tree/weakest_links.hpp"

namespace hingewood {
namespace {

constexpr std::size_t most_folds = 10;

/// Weighted sums over held-out rows.
struct Losses {
  double sum = 0;
  double squares = 0;

  void add(const Losses& other, double factor = 1) {
    sum += factor * other.sum;
    squares += factor * other.squares;
  }
};

/// The rows with weight, shuffled and then grouped by class, so that dealing them stratifies.
std::vector<std::size_t> dealing_order(const TreeData& data, std::span<const double> weights,
                                       Random random) {
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < weights.size(); ++row) {
    if (weights[row] == 0) continue;
    rows.push_back(row);
    std::swap(rows.back(), rows[random.below(rows.size())]);
  }
  if (data.class_count > 0) {
    std::ranges::stable_sort(rows, {}, [&](std::size_t row) { return data.classes[row]; });
  }
  return rows;
}

/// It reads single cells, since a whole row of wide, sparse data would cost more than the walk.
template <class View>
std::size_t leaf_of_row(const Tree& tree, const View& view, std::size_t row) {
  std::size_t index = 0;
  while (!tree.nodes[index].is_leaf) {
    const TreeNode& node = tree.nodes[index];
    index = tree.goes_left(node, cell_at(view, row, node.column)) ? index + 1 : node.link;
  }
  return index;
}

/// Scores held-out rows: by the Brier score, which unlike the error rate values a split that only
/// changes the odds of a rare class; or by squared or absolute error.
class Judge {
 public:
  /// `rows` are those with weight.
  Judge(const TreeData& data, std::span<const double> weights, std::span<const std::size_t> rows)
      : data_(&data),
        weights_(weights),
        total_weight_(std::accumulate(weights.begin(), weights.end(), 0.0)) {
    if (data.class_count > 0) return;
    const auto [low, high] =
        std::ranges::minmax(rows, {}, [&](std::size_t row) { return data.values[row]; });
    range_ = data.values[high] - data.values[low];
  }

  [[nodiscard]] double share_of(std::size_t row) const { return weights_[row] / total_weight_; }

  /// For each node, the losses of the `rows` that reach it, if it were a leaf.
  [[nodiscard]] std::vector<Losses> node_losses(const Tree& tree,
                                                std::span<const std::size_t> rows) const {
    // Sorted by leaf, the rows below any node are next to each other.
    std::vector<std::pair<std::size_t, std::size_t>> arrivals;
    data_->rows.visit([&](const auto& view) {
      for (const std::size_t row : rows) arrivals.emplace_back(leaf_of_row(tree, view, row), row);
    });
    std::ranges::sort(arrivals);

    std::vector<Losses> losses(tree.nodes.size());
    std::vector<std::size_t> ends(tree.nodes.size());
    std::vector<double> shares(tree.class_count);
    std::size_t begin = arrivals.size();
    sum_upwards(tree, [&](std::size_t node, const NodeSums& sums) {
      ends[node] = tree.nodes[node].is_leaf ? begin : ends[tree.nodes[node].link];
      while (begin > 0 && arrivals[begin - 1].first == node) --begin;
      double squared_shares = 0;
      for (const auto& [label, share] : sums.shares) {
        shares[label] = share;
        squared_shares += share * share;
      }
      for (const auto& [leaf, row] : std::span(arrivals).subspan(begin, ends[node] - begin)) {
        const double loss =
            tree.class_count > 0
                ? 1 - (2 * shares[static_cast<std::size_t>(data_->classes[row])]) + squared_shares
                : value_loss(tree.criterion, sums.summary.value, row);
        losses[node].add({loss, loss * loss}, share_of(row));
      }
      for (const ClassShare& entry : sums.shares) shares[entry.label] = 0;
    });
    return losses;
  }

 private:
  /// In units of the targets' range, so that its square cannot overflow.
  [[nodiscard]] double value_loss(Criterion criterion, double predicted, std::size_t row) const {
    const double error = (predicted - data_->values[row]) / range_;
    return criterion == Criterion::absolute_error ? std::abs(error) : error * error;
  }

  const TreeData* data_;
  std::span<const double> weights_;
  double total_weight_;
  double range_ = 1;
};

/// How the losses of `tree` change from each of the rising `trials` to the next.
std::vector<Losses> loss_steps(const Tree& tree, std::span<const Losses> node_losses,
                               std::span<const double> trials) {
  const std::vector<double> cut_alphas = weakest_links(tree).cut_alphas;
  std::vector<Losses> steps(trials.size());
  for (std::size_t node = 0; node < tree.nodes.size(); ++node) {
    Losses& step = steps[std::ranges::lower_bound(trials, cut_alphas[node]) - trials.begin()];
    step.add(node_losses[node]);
    if (tree.nodes[node].is_leaf) continue;
    step.add(node_losses[node + 1], -1);
    step.add(node_losses[tree.nodes[node].link], -1);
  }
  return steps;
}

}  // namespace

double cross_validated_alpha(const Tree& tree, const TreeData& data,
                             std::span<const double> weights, std::uint64_t seed,
                             GrowWithWeights grow, const Context& context) {
  std::vector<double> alphas = pruning_path(tree).alphas;
  alphas.erase(std::ranges::unique(alphas).begin(), alphas.end());
  if (alphas.size() == 1) return 0;
  // Each subtree is the best over a range of alphas; the folds try its geometric middle.
  std::vector<double> trials(alphas.size(), std::numeric_limits<double>::infinity());
  for (std::size_t step = 0; step + 1 < alphas.size(); ++step) {
    trials[step] = std::sqrt(alphas[step]) * std::sqrt(alphas[step + 1]);
  }

  const std::vector<std::size_t> rows = dealing_order(data, weights, Random(seed));
  const Judge judge(data, weights, rows);
  std::vector<std::vector<Losses>> steps(std::min(most_folds, rows.size()));
  parallel_for(steps.size(), [&](std::size_t fold) {
    context.throw_if_cancelled();
    std::vector<double> kept(weights.begin(), weights.end());
    std::vector<std::size_t> held_out;
    for (std::size_t place = fold; place < rows.size(); place += steps.size()) {
      held_out.push_back(rows[place]);
      kept[rows[place]] = 0;
    }
    const Tree grown = grow(kept);
    steps[fold] = loss_steps(grown, judge.node_losses(grown, held_out), trials);
  });

  std::vector<Losses> losses(trials.size());
  for (std::size_t trial = 0; trial < trials.size(); ++trial) {
    if (trial > 0) losses[trial] = losses[trial - 1];
    for (const std::vector<Losses>& fold : steps) losses[trial].add(fold[trial]);
  }
  const Losses least = std::ranges::min(losses, {}, &Losses::sum);
  double squared_shares = 0;  // One over the effective number of rows.
  for (const std::size_t row : rows) squared_shares += judge.share_of(row) * judge.share_of(row);
  const double variance = std::max(least.squares - (least.sum * least.sum), 0.0);
  const double limit = least.sum + std::sqrt(variance * squared_shares);
  std::size_t chosen = alphas.size() - 1;
  while (losses[chosen].sum > limit) --chosen;
  return alphas[chosen];
}

}  // namespace hingewood
