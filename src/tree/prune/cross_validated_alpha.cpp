#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "tree/cell_at.hpp"
#include "tree/fold_assignment.hpp"
#include "tree/node_sums.hpp"
#include "tree/prune/pruning.hpp"

namespace hingewood::tree {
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

/// The range of the targets that have weight. Errors are in this unit, so that no square overflows.
double target_range(const TreeData& data, std::span<const double> weights) {
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  for (std::size_t row = 0; row < weights.size(); ++row) {
    if (weights[row] == 0) continue;
    low = std::min(low, data.values[row]);
    high = std::max(high, data.values[row]);
  }
  return high - low;
}

/// Calls `visit(node, held row, loss)` for each of the `rows` that reach a node, as if it were a
/// leaf. The loss is the Brier score, which unlike the error rate values a split that only changes
/// the odds of a rare class; or the squared or absolute error, in units of `range`.
void visit_losses(const Tree& tree, const Tree& target, const TreeData& data,
                  std::span<const HeldRow> rows, double range, const auto& visit) {
  const auto value_loss = [&](double predicted, std::size_t row) {
    const double error = (predicted - data.values[row]) / range;
    return tree.criterion == Criterion::absolute_error ? std::abs(error) : error * error;
  };
  // Sorted by leaf, the rows below any node are next to each other.
  std::vector<std::pair<std::size_t, std::size_t>> arrivals;
  data.rows.visit([&](const auto& view) {
    for (std::size_t place = 0; place < rows.size(); ++place)
      arrivals.emplace_back(leaf_of_row(tree, view, rows[place].row), place);
  });
  std::ranges::sort(arrivals);

  std::vector<std::size_t> ends(tree.nodes.size());
  std::vector<double> shares(target.class_count);
  std::size_t begin = arrivals.size();
  sum_target_upwards(tree, target, [&](std::size_t node, const NodeSums& sums) {
    ends[node] = tree.nodes[node].is_leaf ? begin : ends[tree.nodes[node].link];
    while (begin > 0 && arrivals[begin - 1].first == node) --begin;
    double squared_shares = 0;
    for (const auto& [label, share] : sums.shares) {
      shares[label] = share;
      squared_shares += share * share;
    }
    for (const auto& [leaf, place] : std::span(arrivals).subspan(begin, ends[node] - begin)) {
      const std::size_t row = rows[place].row;
      const double loss =
          tree.class_count > 0
              ? 1 - (2 * shares[static_cast<std::size_t>(data.classes[row])]) + squared_shares
              : value_loss(sums.summary.value, row);
      visit(node, rows[place], loss);
    }
    for (const ClassShare& entry : sums.shares) shares[entry.label] = 0;
  });
}

/// For each node. A row's loss is its mean over the targets.
std::vector<Losses> held_out_losses(const Tree& tree, const TreeData& data,
                                    std::span<const double> weights,
                                    std::span<const HeldRow> rows) {
  double range = 0;
  for (std::size_t target = 0; target < data.target_count() && data.class_count == 0; ++target)
    range = std::max(range, target_range(data.for_target(target), weights));
  std::vector<double> others;  // In the order of the visits, which is the same for each target.
  for (std::size_t target = 1; target < data.target_count(); ++target) {
    std::size_t next = 0;
    visit_losses(tree, tree.more_targets[target - 1], data.for_target(target), rows, range,
                 [&](std::size_t, HeldRow, double loss) {
                   if (target == 1) others.push_back(0);
                   others[next++] += loss;
                 });
  }
  const double total_weight = std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<Losses> losses(tree.nodes.size());
  std::size_t next = 0;
  visit_losses(tree, tree, data, rows, range, [&](std::size_t node, HeldRow held, double loss) {
    if (!others.empty()) loss = (loss + others[next++]) / static_cast<double>(data.target_count());
    losses[node].add({loss, loss * loss}, held.part * weights[held.row] / total_weight);
  });
  return losses;
}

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

  const FoldAssignment assignment(data, weights, most_folds, Random(seed));
  std::vector<std::vector<Losses>> steps(assignment.folds());
  parallel_for(steps.size(), [&](std::size_t fold) {
    context.throw_if_cancelled();
    std::vector<double> kept(weights.begin(), weights.end());
    const std::vector<HeldRow> held_out = assignment.held_out(fold);
    for (const auto [row, part] : held_out) kept[row] *= 1 - part;
    const Tree grown = grow(kept);
    steps[fold] = loss_steps(grown, held_out_losses(grown, data, weights, held_out), trials);
  });

  std::vector<Losses> losses(trials.size());
  for (std::size_t trial = 0; trial < trials.size(); ++trial) {
    if (trial > 0) losses[trial] = losses[trial - 1];
    for (const std::vector<Losses>& fold : steps) losses[trial].add(fold[trial]);
  }
  const Losses least = std::ranges::min(losses, {}, &Losses::sum);
  const double variance = std::max(least.squares - (least.sum * least.sum), 0.0);
  const double limit = least.sum + std::sqrt(variance * assignment.squared_shares());
  std::size_t chosen = alphas.size() - 1;
  while (losses[chosen].sum > limit) --chosen;
  return alphas[chosen];
}

}  // namespace hingewood::tree
