#include "tree/prune/pruning.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "support/random_trees.hpp"

namespace hingewood::tree {
namespace {

/// For each number of leaves, the least impurity of any subtree with that many.
std::map<std::size_t, double> best_subtrees(const Tree& tree) {
  const NodeStatistics statistics = node_statistics(tree);
  std::vector<std::map<std::size_t, double>> best(tree.nodes.size());
  for (std::size_t index = tree.nodes.size(); index-- > 0;) {
    const TreeNode& node = tree.nodes[index];
    if (!node.continues) {
      best[index][1] =
          statistics.impurities[index] * statistics.weights[index] / statistics.weights[0];
    }
    if (node.is_leaf) continue;
    for (const auto& [left_leaves, left] : best[index + 1]) {
      for (const auto& [right_leaves, right] : best[node.link]) {
        double& least = best[index].try_emplace(left_leaves + right_leaves, 1e300).first->second;
        least = std::min(least, left + right);
      }
    }
  }
  return best[0];
}

double leaf_impurity(const Tree& tree) {
  const NodeStatistics statistics = node_statistics(tree);
  double sum = 0;
  for (std::size_t node = 0; node < tree.nodes.size(); ++node) {
    if (tree.nodes[node].is_leaf) sum += statistics.impurities[node] * statistics.weights[node];
  }
  return sum / statistics.weights[0];
}

TEST(Pruning, GivesTheSmallestOfTheCheapestSubtrees) {
  for (std::uint64_t seed = 0; seed < 70; ++seed) {
    SCOPED_TRACE(seed);
    const Tree tree = RandomTreeProblem(seed, 60).fit();
    const auto best = best_subtrees(tree);
    const PruningPath path = pruning_path(tree);
    ASSERT_TRUE(std::ranges::is_sorted(path.alphas));
    for (std::size_t step = 0; step < path.alphas.size(); ++step) {
      const double low = path.alphas[step];
      const double high = step + 1 < path.alphas.size() ? path.alphas[step + 1] : 2 * low;
      if (high - low < 1e-8) continue;
      for (const double alpha : {low, std::midpoint(low, high), high - 1e-9}) {
        if (alpha == 0) continue;
        const auto cost = [&](const auto& subtree) {
          return subtree.second + ((alpha + 1e-12) * static_cast<double>(subtree.first));
        };
        const auto [leaves, impurity] = *std::ranges::min_element(best, {}, cost);
        const Tree pruned = prune(tree, alpha);
        ASSERT_EQ(pruned.leaves.size(), leaves);
        ASSERT_NEAR(leaf_impurity(pruned), impurity, 1e-12);
        ASSERT_NEAR(path.impurities[step], impurity, 1e-12);
      }
    }
  }
}

TEST(Pruning, JoinedLeavesDescribeTheRowsThatReachThem) {
  for (std::uint64_t seed = 1; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    RandomTreeProblem problem(seed, 200);
    if (problem.params.criterion == Criterion::absolute_error) continue;
    problem.params.monotonic_cst.clear();
    const Tree whole = problem.fit();
    const std::vector<double> alphas = pruning_path(whole).alphas;
    const Tree tree = prune(whole, alphas[alphas.size() * 2 / 3]);
    ASSERT_LT(tree.nodes.size(), whole.nodes.size());

    const TreeData& data = problem.data;
    const std::size_t width = std::max<std::size_t>(data.class_count, 1);
    std::vector<std::size_t> rows(tree.nodes.size());
    std::vector<double> sums(tree.nodes.size() * width);
    for (std::size_t row = 0; row < 200; ++row) {
      const std::size_t leaf = tree.leaf_of(problem.row(row));
      ++rows[leaf];
      if (data.class_count == 0) {
        sums[leaf] += data.weights[row] * data.values[row];
      } else {
        sums[(leaf * width) + static_cast<std::size_t>(data.classes[row])] += data.weights[row];
      }
    }
    const NodeStatistics statistics = node_statistics(tree);
    for (std::size_t cell = 0; cell < sums.size(); ++cell) {
      const std::size_t node = cell / width;
      if (!tree.nodes[node].is_leaf) continue;
      ASSERT_EQ(statistics.rows[node], rows[node]);
      ASSERT_NEAR(statistics.values[cell] * statistics.weights[node], sums[cell], 1e-10);
    }
  }
}

TEST(Pruning, AVeryDeepTreeIsQuick) {
  constexpr std::uint32_t leaves = 300000;
  Tree tree;
  tree.criterion = Criterion::squared_error;
  for (std::uint32_t leaf = 0; leaf < leaves; ++leaf) {
    const double place = leaf;
    if (leaf + 1 < leaves) {
      tree.nodes.push_back({.threshold = place, .link = (2 * leaf) + 2, .is_leaf = false});
    }
    tree.nodes.push_back({.link = leaf});
    tree.leaves.push_back({.weight = 1, .rows = 1});
    tree.leaf_summaries.push_back({.value = 1 / (1 + place)});
  }
  EXPECT_EQ(node_statistics(tree).depth, leaves - 1);
  // Every split is stronger than the one below it, so each is a step of its own.
  const std::vector<double> alphas = pruning_path(tree).alphas;
  ASSERT_EQ(alphas.size(), leaves);
  EXPECT_EQ(prune(tree, alphas[leaves - 10]).leaves.size(), 10);
}

/// The loss of one row, straight from its definition.
double plain_loss(const Tree& tree, const NodeStatistics& statistics,
                  const RandomTreeProblem& problem, std::size_t row) {
  const std::size_t leaf = tree.leaf_of(problem.row(row));
  if (tree.class_count == 0) {
    const double error = std::abs(statistics.values[leaf] - problem.data.values[row]);
    return tree.criterion == Criterion::absolute_error ? error : error * error;
  }
  double loss = 0;
  for (std::size_t label = 0; label < tree.class_count; ++label) {
    const double truth = std::cmp_equal(label, problem.data.classes[row]) ? 1 : 0;
    loss += std::pow(statistics.values[(leaf * tree.class_count) + label] - truth, 2);
  }
  return loss;
}

TEST(CrossValidatedPruning, EqualsPruningEveryFoldAtEveryAlpha) {
  for (std::uint64_t seed = 0; seed < 15; ++seed) {
    SCOPED_TRACE(seed);
    const RandomTreeProblem problem(seed, 150);
    const auto weights = problem.data.weights;
    const Tree tree = problem.fit();
    std::vector<std::pair<Tree, std::vector<double>>> folds;
    const auto grow = [&](std::span<const double> kept) {
      TreeData data = problem.data;
      data.weights = kept;
      folds.emplace_back(fit_tree(data, problem.params, {.threads = 1}),
                         std::vector(kept.begin(), kept.end()));
      return folds.back().first;
    };
    const double chosen = cross_validated_alpha(tree, problem.data, weights, seed, grow, {});
    ASSERT_EQ(folds.size(), 10);

    const double total = std::reduce(weights.begin(), weights.end());
    const double rows =
        total * total / std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
    std::vector<double> alphas = pruning_path(tree).alphas;
    alphas.erase(std::ranges::unique(alphas).begin(), alphas.end());
    std::vector<double> means(alphas.size());
    std::vector<double> squares(alphas.size());
    for (std::size_t step = 0; step < alphas.size(); ++step) {
      const double trial =
          step + 1 < alphas.size() ? std::sqrt(alphas[step] * alphas[step + 1]) : 1e300;
      std::size_t held_out = 0;
      for (const auto& [grown, kept] : folds) {
        const Tree pruned = prune(grown, std::max(trial, 1e-300));
        const NodeStatistics statistics = node_statistics(pruned);
        for (std::size_t row = 0; row < kept.size(); ++row) {
          if (kept[row] > 0) continue;
          ++held_out;
          const double loss = plain_loss(pruned, statistics, problem, row);
          means[step] += loss * weights[row] / total;
          squares[step] += loss * loss * weights[row] / total;
        }
      }
      ASSERT_EQ(held_out, weights.size());
    }
    const auto best = static_cast<std::size_t>(std::ranges::min_element(means) - means.begin());
    const double error = std::sqrt((squares[best] - (means[best] * means[best])) / rows);
    std::size_t expected = alphas.size() - 1;
    while (means[expected] > means[best] + error) --expected;
    EXPECT_EQ(chosen, alphas[expected]);
  }
}

TEST(CrossValidatedPruning, DoesNotDependOnThreads) {
  for (std::uint64_t seed = 1; seed < 6; ++seed) {
    RandomTreeProblem problem(seed, 500);
    problem.params.ccp_alpha = std::nullopt;
    const double alpha = problem.fit(1).ccp_alpha;
    EXPECT_GT(alpha, 0);
    EXPECT_EQ(problem.fit(3).ccp_alpha, alpha);
  }
}

}  // namespace
}  // namespace hingewood::tree
