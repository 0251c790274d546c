// Large trees, which brute force cannot reach: the fast searches against the plain ones.

#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "forest/forest_fit.hpp"
#include "support/plain_svm.hpp"
#include "tree/split/column_ranks.hpp"
#include "tree/tree_fit.hpp"

namespace hingewood::tree {
namespace {

/// Columns: four continuous, one of 16 values, one of 200, and a one-hot group of eight.
struct Mixed {
  Points points = random_points(6000, 14, Cells::normal, 3);
  std::vector<std::int32_t> classes;
  std::vector<double> values;
  std::size_t class_count;

  explicit Mixed(std::size_t count) : class_count(count) {
    std::mt19937 random(4);
    for (Point& point : points) {
      const std::size_t group = random() % 8;
      const double noise = point[13];
      point[4] = static_cast<double>(random() % 16);
      point[5] = static_cast<double>(random() % 200);
      for (std::size_t flag = 0; flag < 8; ++flag) point[6 + flag] = flag == group ? 1 : 0;
      values.push_back((point[0] * point[1]) + (point[4] / 8) + (point[5] / 99) +
                       static_cast<double>(group % 3) + (noise / 2));
      if (count > 0)
        classes.push_back(
            static_cast<std::int32_t>(static_cast<std::size_t>(std::abs(values.back())) % count));
    }
  }

  [[nodiscard]] TreeData data(std::span<const double> weights) const {
    return {dense_matrix<float>(points),
            {},
            class_count,
            classes,
            class_count == 0 ? values : std::span<const double>(),
            weights};
  }
};

/// In an order that does not depend on how the tree grew.
std::vector<std::pair<std::size_t, double>> splits(const Tree& tree) {
  std::vector<std::pair<std::size_t, double>> all;
  for (const TreeNode& node : tree.nodes) {
    if (!node.is_leaf) all.emplace_back(std::size_t{node.column}, node.threshold);
  }
  return all;
}

/// Whole weights are counted in integers, screened in floats and kept for indicators; halves not.
TEST(Growth, WholeWeightsGiveTheForestOfHalves) {
  for (const std::size_t classes : {2, 3, 5}) {
    const Mixed table(classes);
    const auto grow = [&](double weight) {
      std::vector<double> weights(table.points.size());
      for (std::size_t row = 0; row < weights.size(); ++row)
        weights[row] = weight * static_cast<double>(row % 4);
      return forest::fit_forest(table.data(weights), {.n_estimators = 4, .bootstrap = false}, 0,
                                {});
    };
    const auto whole = grow(1);
    const auto halves = grow(0.5);
    for (std::size_t tree = 0; tree < whole.size(); ++tree) {
      ASSERT_GT(whole[tree].leaves.size(), 500);
      EXPECT_EQ(splits(whole[tree]), splits(halves[tree]));
    }
  }
}

/// Only a depth-first walk hands sorted columns and the counts of indicators down, and spawns.
TEST(Growth, DepthFirstGivesTheTreeOfBestFirst) {
  for (const std::size_t classes : {0, 2, 5}) {
    const Mixed table(classes);
    const std::vector<double> weights(table.points.size(), 1);
    for (const int leaf : {1, 5}) {
      TreeParams params = {.min_samples_leaf = leaf, .ccp_alpha = 0};
      const Tree deep = fit_tree(table.data(weights), params, {});
      params.max_leaf_nodes = 100000;
      EXPECT_EQ(splits(deep), splits(fit_tree(table.data(weights), params, {})));
    }
  }
}

TEST(Growth, ATieGoesToTheColumnWithFewerValuesAmongRowsWithWeight) {
  const Points points = {{1, 0}, {2, 0}, {3, 1}, {4, 1}, {4, 2}, {4, 3}, {4, 4}};
  const std::vector<std::int32_t> classes = {0, 0, 1, 1, 1, 1, 1};
  const auto root = [&](const std::vector<double>& weights) -> std::size_t {
    return fit_tree({dense_matrix(points), {}, 2, classes, {}, weights}, {.ccp_alpha = 0}, {})
        .nodes[0]
        .column;
  };
  EXPECT_EQ(root({1, 1, 1, 1, 1, 1, 1}), 0);
  EXPECT_EQ(root({1, 1, 1, 1, 0, 0, 0}), 1);
}

TEST(Growth, MagnitudesAreHandledOrRefused) {
  Mixed table(0);
  table.points.resize(200);
  table.values.resize(200);
  const auto grow = [&](double weight, double unit) {
    Mixed scaled = table;
    for (double& value : scaled.values) value *= unit;
    return splits(fit_tree(scaled.data(std::vector(200, weight)), {.ccp_alpha = 0}, {}));
  };
  EXPECT_EQ(grow(0x1p99, 0x1p290), grow(1, 1));
  EXPECT_EQ(grow(0x1p-99, 0x1p-290), grow(1, 1));
  for (const double extreme : {1e100, 1e-100}) {
    EXPECT_THAT([&] { grow(extreme, 1); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("largest weight")));
    EXPECT_THAT([&] { grow(1, extreme); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("rescale")));
  }
}

TEST(Growth, PoissonImpurityIsFiniteWithUnevenWeights) {
  Mixed table(0);
  std::vector<double> weights;
  for (std::size_t row = 0; row < table.values.size(); ++row) {
    table.values[row] = table.values[row] > 2 ? 1 : 0;
    weights.push_back(std::pow(10.0, static_cast<double>(row * 7 % 41) - 20));
  }
  const Tree tree =
      fit_tree(table.data(weights), {.criterion = Criterion::poisson, .ccp_alpha = 0}, {});
  for (const NodeSummary& node : tree.node_summaries) ASSERT_TRUE(std::isfinite(node.impurity));
}

TEST(Growth, OneClassIgnoresConstraintsThatItCannotBreak) {
  const Mixed table(1);
  const std::vector<double> weights(table.points.size(), 1);
  const Tree tree = fit_tree(
      table.data(weights), {.ccp_alpha = 0, .monotonic_cst = std::vector<std::int64_t>(14, 1)}, {});
  ASSERT_EQ(tree.shares.size(), 1);
  EXPECT_EQ(tree.shares[0].label, 0);
}

template <class Value>
void expect_ranks(std::size_t count, unsigned distinct, Value offset) {
  std::mt19937 random(distinct);
  std::vector<Value> cells = {std::numeric_limits<Value>::quiet_NaN(), 0, -Value{0}};
  while (cells.size() < count)
    cells.push_back(offset + ((static_cast<Value>(random() % distinct) - 20) / 7));
  const std::set<double> sorted(cells.begin() + 1, cells.end());
  std::vector<Code> ranks(count);
  const auto values = rank_cells<Value>(cells, ranks);
  ASSERT_THAT(std::span(values).first(values.size() - 1), testing::ElementsAreArray(sorted));
  EXPECT_EQ(ranks[0], sorted.size());
  for (std::size_t cell = 1; cell < count; ++cell) ASSERT_EQ(values[ranks[cell]], cells[cell]);
}

TEST(ColumnRanks, FollowTheOrderOfTheValues) {
  for (const std::size_t count : {6, 10, 256, 300, 9000, 70000}) {
    for (const unsigned distinct : {2U, 900U, 100000U}) {
      // Far from zero, the values differ only in bits that the first round does not sort.
      for (const float offset : {0.0F, 1e6F}) {
        expect_ranks<float>(count, distinct, offset);
        expect_ranks<double>(count, distinct, 1e6 * offset);
      }
    }
  }
}

}  // namespace
}  // namespace hingewood::tree
