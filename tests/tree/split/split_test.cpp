// Every split of a seeded tree against all the splits that its node allows, scored from the
// definitions.

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "core/row_list.hpp"
#include "support/every_target.hpp"
#include "support/plain_svm.hpp"
#include "tree/criteria/scorer.hpp"
#include "tree/tree_fit.hpp"

namespace hingewood::tree {
namespace {

using Rows = std::vector<std::size_t>;

constexpr double missing = std::numeric_limits<double>::quiet_NaN();
constexpr double none = -std::numeric_limits<double>::infinity();

/// Columns: continuous, few values, mostly zero, 0/1, categories, and continuous with holes.
struct Sample {
  Points points;
  std::vector<std::size_t> category_counts;
  std::vector<std::int32_t> classes;
  std::vector<double> values;
  std::vector<double> weights;
  std::size_t class_count;
  TreeParams params;

  Sample(std::size_t rows, std::size_t classes_wanted, unsigned seed, const TreeParams& chosen)
      : category_counts({0, 0, 0, 0, 6, 0}), class_count(classes_wanted), params(chosen) {
    std::mt19937 random(seed);
    std::normal_distribution<double> normal;
    const auto below = [&](unsigned count) { return static_cast<double>(random() % count); };
    for (std::size_t row = 0; row < rows; ++row) {
      Point& point =
          points.emplace_back(Point{normal(random), below(7), below(9) == 0 ? normal(random) : 0,
                                    below(2), below(6), normal(random)});
      const double signal = (point[0] * point[5]) + (2 * point[2]) + std::sin(3 * point[4]) +
                            (point[1] / 4) + normal(random);
      values.push_back(std::max(signal + 1, 0.0));
      classes.push_back(class_count == 0 ? 0
                                         : static_cast<std::int32_t>(std::abs(signal)) %
                                               static_cast<std::int32_t>(class_count));
      for (const std::size_t column : {4, 5})
        point[column] = below(signal > 1 ? 4 : 12) == 0 ? missing : point[column];
      weights.push_back(seed % 3 == 0 ? 1 : (seed % 3 == 1 ? below(4) : std::exp(normal(random))));
    }
  }

  /// Many empty columns keep a sparse matrix's columns sparse.
  [[nodiscard]] Tree fit(bool sparse) const {
    auto counts = category_counts;
    Points wide = points;
    for (Point& point : wide) point.resize(sparse ? 200 : point.size());
    counts.resize(wide[0].size());
    return fit_tree({sparse ? sparse_matrix(wide) : dense_matrix(wide), counts, class_count,
                     classes, values, weights},
                    params, {});
  }

  [[nodiscard]] double weight(const Rows& rows) const {
    double sum = 0;
    for (const std::size_t row : rows) sum += weights[row];
    return sum;
  }

  /// Impurity times weight.
  [[nodiscard]] double mass(const Rows& rows) const {
    const double total = weight(rows);
    const auto sum = [&](const auto& term) {
      double result = 0;
      for (const std::size_t row : rows) result += weights[row] * term(row);
      return result;
    };
    if (class_count > 0) {
      std::vector<double> shares(class_count);
      for (const std::size_t row : rows) shares[classes[row]] += weights[row] / total;
      if (params.criterion == Criterion::gini)
        return sum([&](std::size_t row) { return 1 - shares[classes[row]]; });
      return sum([&](std::size_t row) { return -std::log2(shares[classes[row]]); });
    }
    if (params.criterion == Criterion::absolute_error) {
      double least = -none;
      for (const std::size_t centre : rows) {
        least = std::min(
            least, sum([&](std::size_t row) { return std::abs(values[row] - values[centre]); }));
      }
      return least;
    }
    const double mean = sum([&](std::size_t row) { return values[row]; }) / total;
    if (params.criterion == Criterion::squared_error)
      return sum([&](std::size_t row) { return std::pow(values[row] - mean, 2); });
    if (mean == 0) return -none;
    return sum([&](std::size_t row) {
      return values[row] > 0 ? values[row] * std::log(values[row] / mean) : 0;
    });
  }

  [[nodiscard]] double gain(const Rows& rows, const std::vector<Rows>& sides) const {
    double gain = mass(rows);
    for (const Rows& side : sides) {
      if (static_cast<double>(side.size()) < params.min_samples_leaf.value ||
          weight(side) < params.min_weight_fraction_leaf * weight(first_rows(points.size()))) {
        return none;
      }
      gain -= mass(side);
    }
    return gain;
  }

  [[nodiscard]] std::vector<Rows> sides(const Rows& rows, std::size_t column,
                                        const std::function<bool(double)>& goes_left) const {
    std::vector<Rows> both(2);
    for (const std::size_t row : rows) both[goes_left(points[row][column]) ? 0 : 1].push_back(row);
    return both;
  }

  [[nodiscard]] double best_gain(const Rows& rows) const {
    double best = none;
    for (std::size_t column = 0; column < category_counts.size(); ++column) {
      const auto offer = [&](const std::function<bool(double)>& goes_left) {
        best = std::max(best, gain(rows, sides(rows, column, goes_left)));
      };
      if (category_counts[column] == 0) {
        std::set<double> cuts;
        for (const std::size_t row : rows)
          cuts.insert(std::isnan(points[row][column]) ? -none : points[row][column]);
        for (const double cut : cuts) {
          offer([&](double cell) { return cell <= cut; });
          if (column == 5) offer([&](double cell) { return !(cell > cut); });
        }
      } else if (params.categorical_split == CategoricalSplit::subset) {
        for (unsigned subset = 1; subset < 64; ++subset) {
          offer([&](double cell) {
            return !std::isnan(cell) && ((subset >> static_cast<unsigned>(cell)) & 1U) != 0;
          });
        }
      } else if (const auto all = branches(rows, column); all.size() > 1) {
        best = std::max(best, gain(rows, all));
      }
    }
    return best;
  }

  [[nodiscard]] std::vector<Rows> branches(const Rows& rows, std::size_t column) const {
    std::map<double, Rows> groups;
    for (const std::size_t row : rows)
      groups[std::isnan(points[row][column]) ? -1 : points[row][column]].push_back(row);
    std::vector<Rows> all;
    all.reserve(groups.size());
    for (const auto& group : groups) all.push_back(group.second);
    return all;
  }
};

void expect_best_splits(const Sample& sample, const Tree& tree, std::size_t index, const Rows& rows,
                        std::int64_t depth) {
  const TreeNode& node = tree.nodes[index];
  const double mass = sample.mass(rows);
  if (node.is_leaf) {
    EXPECT_EQ(tree.leaves[node.link].rows, rows.size());
    EXPECT_NEAR(tree.leaves[node.link].weight, sample.weight(rows), 1e-9);
    if (depth < sample.params.max_depth.value_or(1000) && mass > 1e-12) {
      EXPECT_EQ(sample.best_gain(rows), none) << "a leaf that could be split";
    }
    return;
  }
  const auto sides =
      sample.sides(rows, node.column, [&](double cell) { return tree.goes_left(node, cell); });
  const bool multiway =
      node.on_categories && sample.params.categorical_split == CategoricalSplit::multiway;
  if (!node.continues) {
    const double gain = sample.gain(rows, multiway ? sample.branches(rows, node.column) : sides);
    ASSERT_NEAR(gain, sample.best_gain(rows), 1e-10 * mass) << "node " << index;
    ++depth;
  }
  if (multiway) {
    ASSERT_EQ(sample.branches(sides[0], node.column).size(), 1);
  }
  expect_best_splits(sample, tree, index + 1, sides[0], depth);
  expect_best_splits(sample, tree, node.link, sides[1], depth);
}

void expect_best_splits(const Sample& sample, bool sparse) {
  auto rows = first_rows(sample.points.size());
  std::erase_if(rows, [&](std::size_t row) { return sample.weights[row] == 0; });
  expect_best_splits(sample, sample.fit(sparse), 0, rows, 0);
}

struct Task {
  Criterion criterion;
  std::size_t classes;
};

class EveryCriterion : public testing::TestWithParam<Task> {};
INSTANTIATE_TEST_SUITE_P(Splits, EveryCriterion,
                         testing::Values(Task{Criterion::gini, 2}, Task{Criterion::gini, 4},
                                         Task{Criterion::entropy, 2}, Task{Criterion::entropy, 3},
                                         Task{Criterion::squared_error, 0},
                                         Task{Criterion::poisson, 0},
                                         Task{Criterion::absolute_error, 0}),
                         [](const auto& task) { return std::to_string(task.index); });

TEST_P(EveryCriterion, EachSplitOfAWholeTreeIsTheBest) {
  for (unsigned seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    TreeParams params = {.criterion = GetParam().criterion, .ccp_alpha = 0};
    if (seed % 8 == 2 || seed % 8 == 3) params.min_samples_leaf = 4;
    if (seed % 8 == 4) params.min_weight_fraction_leaf = 0.07;
    if (seed % 8 >= 6) params.categorical_split = CategoricalSplit::multiway;
    if (seed % 5 == 0) params.max_leaf_nodes = 1000;
    expect_best_splits(Sample(60, GetParam().classes, seed, params), seed % 2 == 1);
  }
}

/// These sizes reach the histograms, their bounds and the radix sort.
TEST_P(EveryCriterion, EachSplitOfALargeNodeIsTheBest) {
  const std::size_t rows = GetParam().criterion == Criterion::absolute_error ? 160 : 600;
  for (unsigned seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE(seed);
    const TreeParams params = {.criterion = GetParam().criterion,
                               .max_depth = 3,
                               .min_samples_leaf = seed < 4 ? 1 : 70,
                               .ccp_alpha = 0};
    expect_best_splits(Sample(rows, GetParam().classes, seed, params), seed % 2 == 1);
  }
}

class NodeKernels : public EveryTarget {};
HINGEWOOD_TEST_ON_EVERY_TARGET(NodeKernels);

TEST_P(NodeKernels, FindTheBestSplits) {
  for (const std::size_t classes : {2, 3, 7, 20}) {
    expect_best_splits(Sample(300, classes, 1, {.criterion = Criterion::gini, .ccp_alpha = 0}),
                       false);
  }
}

TEST_P(NodeKernels, ScoreOneCut) {
  using enum Criterion;
  for (const auto [criterion, classes] : {Task{gini, 2},
                                          {gini, 7},
                                          {entropy, 20},
                                          {poisson, 0},
                                          {squared_error, 0},
                                          {absolute_error, 0}}) {
    for (const unsigned seed : {2, 3, 5, 6}) {  // Real and whole weights.
      const Sample sample(9 * seed, classes, seed, {.criterion = criterion});
      const Rows all = first_rows(sample.points.size());
      std::vector<Row> rows(all.begin(), all.end());
      std::vector<Code> codes(all.size() + simd::node_padding);
      std::vector<Rows> sides(2);
      for (const std::size_t row : all) {
        codes[row] = static_cast<Code>(sample.points[row][1]);
        sides[codes[row] > 3 ? 1 : 0].push_back(row);
      }
      const TreeData data = {dense_matrix(sample.points),
                             sample.category_counts,
                             classes,
                             sample.classes,
                             sample.values,
                             sample.weights};
      const auto scorer = make_scorer(criterion, data, sample.weights);
      NodeTotals totals;
      scorer->load(rows, totals);
      BestSplit record = {.to_beat = -1};
      ASSERT_TRUE(scorer->try_cut({codes.data(), all.size()}, 3, record));
      EXPECT_NEAR(record.gain, sample.gain(all, sides), 1e-9);
    }
  }
}

TEST_P(EveryCriterion, RandomCutsAreTheSameOnSparseRows) {
  const Sample sample(
      300, GetParam().classes, 3,
      {.criterion = GetParam().criterion, .splitter = Splitter::random, .ccp_alpha = 0});
  EXPECT_TRUE(std::ranges::equal(sample.fit(false).nodes, sample.fit(true).nodes, {},
                                 &TreeNode::threshold, &TreeNode::threshold));
}

}  // namespace
}  // namespace hingewood::tree
