#include "forest/packed_forest.hpp"

#include <gtest/gtest.h>

#include <array>
#include <functional>
#include <limits>

#include "core/random.hpp"
#include "support/every_target.hpp"
#include "support/plain_forest.hpp"

namespace hingewood::forest {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double missing = std::numeric_limits<double>::quiet_NaN();

using Pick = std::function<double(Random&)>;
using Split = std::function<TreeNode(Tree&, Random&)>;

void add_leaf(Tree& tree, Random& random) {
  tree.nodes.push_back({.link = static_cast<std::uint32_t>(tree.leaves.size())});
  tree.leaves.push_back({1, 1, 0});
  if (tree.class_count == 0) {
    tree.leaf_summaries.push_back({.value = random.fraction()});
    return;
  }
  const auto label = static_cast<std::uint32_t>(random.below(tree.class_count));
  const bool is_mixed = label > 0 && random.below(2) == 0;
  const double other = static_cast<double>(1 + random.below(5)) / 6;
  if (is_mixed) tree.shares.push_back({0, other});
  tree.shares.push_back({label, is_mixed ? 1 - other : 1});
  tree.leaves.back().share_count = is_mixed ? 2 : 1;
}

void add_subtree(Tree& tree, std::size_t leaves, bool even, const Split& split, Random& random) {
  if (leaves == 1) {
    add_leaf(tree, random);
    return;
  }
  const std::size_t index = tree.nodes.size();
  tree.nodes.push_back(split(tree, random));
  const std::size_t left = even ? leaves / 2 : 1 + random.below(leaves - 1);
  add_subtree(tree, left, even, split, random);
  tree.nodes[index].link = static_cast<std::uint32_t>(tree.nodes.size());
  add_subtree(tree, leaves - left, even, split, random);
}

/// The first tree is a single leaf.
std::vector<Tree> random_trees(std::size_t count, std::size_t classes, const Split& split,
                               std::size_t most_leaves = 60) {
  Random random(count + classes);
  std::vector<Tree> trees(count);
  for (std::size_t index = 0; index < count; ++index) {
    trees[index].class_count = classes;
    add_subtree(trees[index], index == 0 ? 1 : 1 + random.below(most_leaves), false, split, random);
  }
  return trees;
}

Split number_split(std::size_t columns, const Pick& threshold) {
  return [=](Tree&, Random& random) {
    return TreeNode{.threshold = threshold(random),
                    .column = static_cast<std::uint32_t>(random.below(columns)) & 0x7FFFFFFU,
                    .is_leaf = false,
                    .missing_left = random.below(2) == 0};
  };
}

template <class Value = double>
std::vector<Value> random_cells(std::size_t count, const Pick& pick) {
  Random random(count);
  std::vector<Value> cells(count);
  for (Value& cell : cells) cell = static_cast<Value>(pick(random));
  return cells;
}

/// Compares bits: whole, on one and two threads, and in batches of one and of a few rows.
void expect_plain(std::span<const Tree> trees, const Matrix& rows, Voting voting = Voting::soft) {
  const std::size_t width = std::max<std::size_t>(trees.front().class_count, 1);
  std::vector<double> means(rows.rows() * width);
  std::vector<std::int64_t> leaves;
  std::vector<double> cells(rows.columns());
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    rows.read_row(row, cells);
    for (const Tree& tree : trees) {
      add_plain_vote(tree, cells, voting, std::span(means).subspan(row * width, width));
      leaves.push_back(static_cast<std::int64_t>(plain_leaf(tree, cells)));
    }
  }
  for (double& sum : means) sum /= static_cast<double>(trees.size());

  const PackedForest forest(trees, rows.columns(), voting);
  const std::array<std::pair<std::size_t, int>, 5> ways = {
      {{rows.rows(), 1}, {rows.rows(), 2}, {1, 1}, {5, 2}, {67, 2}}};
  for (const auto& [batch, threads] : ways) {
    std::vector<double> predicted(means.size(), -1);
    std::vector<std::int64_t> reached(leaves.size(), -1);
    for (std::size_t begin = 0; begin < rows.rows(); begin += batch) {
      const std::size_t count = std::min(batch, rows.rows() - begin);
      const Matrix part = rows.slice(begin, begin + count);
      forest.predict(part, std::span(predicted).subspan(begin * width, count * width),
                     {.threads = threads});
      forest.apply(part, std::span(reached).subspan(begin * trees.size(), count * trees.size()),
                   {.threads = threads});
    }
    EXPECT_EQ(reached, leaves) << "batches of " << batch;
    EXPECT_EQ(predicted, means) << "batches of " << batch;
  }
  if (trees.front().class_count == 0) return;
  std::vector<std::int32_t> classes(rows.rows(), -1);
  forest.classify(rows, classes, {});
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    const auto own = std::span(means).subspan(row * width, width);
    ASSERT_EQ(classes[row], std::ranges::max_element(own) - own.begin()) << "row " << row;
  }
}

template <class Value>
void expect_plain_in_every_layout(std::span<const Tree> trees, std::size_t columns,
                                  const Pick& pick) {
  constexpr std::size_t rows = 301;
  const auto cells = random_cells<Value>(rows * columns, pick);
  expect_plain(trees, Matrix(DenseView<Value>{cells.data(), rows, columns}));
  expect_plain(trees, Matrix(DenseView<Value>{cells.data(), rows, columns, 1, rows}));
  const auto backwards = -static_cast<std::ptrdiff_t>(columns);
  expect_plain(trees, Matrix(DenseView<Value>{&cells.back(), rows, columns, backwards, -1}));
  if constexpr (std::is_floating_point_v<Value>) expect_plain(trees, without_zeros(cells, columns));
}

double small_integer(Random& random) { return static_cast<double>(random.below(6)); }

Pick sometimes(double value, const Pick& otherwise) {
  return [=](Random& random) { return random.below(6) == 0 ? value : otherwise(random); };
}

class PackedWalk : public EveryTarget {};
HINGEWOOD_TEST_ON_EVERY_TARGET(PackedWalk);

TEST_P(PackedWalk, ReadsEveryTypeAndLayout) {
  for (const std::size_t columns : {1, 7, 37}) {
    const auto trees = random_trees(13, 3, number_split(columns, small_integer));
    expect_plain_in_every_layout<float>(trees, columns, small_integer);
    expect_plain_in_every_layout<double>(trees, columns, small_integer);
    expect_plain_in_every_layout<std::uint8_t>(trees, columns, small_integer);
  }
}

TEST_P(PackedWalk, RoutesMissingValues) {
  const auto trees = random_trees(13, 0, number_split(19, sometimes(infinity, small_integer)));
  expect_plain_in_every_layout<float>(trees, 19, sometimes(missing, small_integer));
  expect_plain_in_every_layout<double>(trees, 19, sometimes(-missing, small_integer));
}

TEST_P(PackedWalk, KeepsDecisionsAtThresholdsAndTheirNeighbours) {
  for (const double centre : {0.0, -0.0, 0.1, -0.1, 1.0, 2.5e-9, 1700000001.5, 1e-42, -1e-300,
                              double{std::numeric_limits<float>::max()}, 1e300, -1e300}) {
    SCOPED_TRACE(centre);
    const auto narrow = static_cast<float>(std::clamp(centre, -3e38, 3e38));
    const std::array<double, 5> anchors = {centre, centre, narrow, std::nextafter(narrow, 1e38F),
                                           std::nextafter(narrow, -1e38F)};
    const Pick near = [&](Random& random) {
      const double anchor = anchors[random.below(anchors.size())];
      const std::array<double, 3> choices = {anchor, std::nextafter(anchor, infinity),
                                             std::nextafter(anchor, -infinity)};
      return choices[random.below(choices.size())];
    };
    const auto trees = random_trees(9, 2, number_split(18, near));
    expect_plain(trees, Matrix::dense(random_cells(1800, near), 100, 18));
    expect_plain(trees, without_zeros(random_cells(1800, sometimes(missing, near)), 18));
    if (std::abs(centre) < 1e39) {
      expect_plain(trees, Matrix::dense(random_cells<float>(1800, near), 100, 18));
    }
  }
}

TEST(PackedForest, VotesSoftlyAndHardOverManyBlocks) {
  const Pick fraction = &Random::fraction;
  const Matrix rows = Matrix::dense(random_cells(5000 * 4, fraction), 5000, 4);
  for (const std::size_t classes : {0, 1, 2, 11}) {
    const auto trees = random_trees(7, classes, number_split(4, fraction));
    expect_plain(trees, rows, Voting::soft);
    expect_plain(trees, rows, Voting::hard);
  }
}

TEST(PackedForest, SplitsOnCategoriesOfAnyCount) {
  // Codes that fit a mask, straddle its end, need a bitset, and are too far apart for one.
  for (const auto& codes : {std::pair{0U, 1U}, {24U, 1U}, {0U, 23U}, {3U, 400'000'001U}}) {
    const std::uint32_t first = codes.first;
    const std::uint32_t gap = codes.second;
    const Split on_numbers = number_split(5, small_integer);
    const Split split = [&](Tree& tree, Random& random) {
      TreeNode node = on_numbers(tree, random);
      if (node.column == 2) return node;
      node.on_categories = true;
      const std::size_t start = tree.category_lists.size();
      node.threshold = static_cast<double>(start);
      tree.category_lists.push_back(0);
      for (std::uint32_t turn = 0; turn < 9; ++turn) {
        if (random.below(2) == 0) continue;
        tree.category_lists.push_back(first + (turn * gap));
        ++tree.category_lists[start];
      }
      return node;
    };
    const Pick code = [&](Random& random) {
      return static_cast<double>(first + (random.below(11) * gap));
    };
    const auto trees = random_trees(13, 3, split);
    expect_plain_in_every_layout<double>(trees, 5, sometimes(0, code));
    expect_plain_in_every_layout<double>(
        trees, 5, sometimes(missing, sometimes(-1, sometimes(1.1, sometimes(1e30, code)))));
  }
}

TEST(PackedForest, WalksAChainOfThousands) {
  Random random(1);
  Tree tree;
  std::vector<double> cells;
  for (std::uint32_t depth = 0; depth < 3000; ++depth) {
    tree.nodes.push_back({.threshold = depth + 0.5, .link = (2 * depth) + 2, .is_leaf = false});
    add_leaf(tree, random);
    if (depth % 30 == 0) cells.push_back(depth + 30);
  }
  add_leaf(tree, random);
  expect_plain({&tree, 1}, Matrix::dense(cells, cells.size(), 1));
}

TEST(PackedForest, WalksATreeTooBroadForShortJumps) {
  Random random(2);
  Tree tree;
  add_subtree(tree, 1 << 17, true, number_split(30, &Random::fraction), random);
  expect_plain({&tree, 1}, Matrix::dense(random_cells(30 * 500, &Random::fraction), 500, 30));
}

TEST(PackedForest, ReadsVeryWideSparseRows) {
  constexpr std::size_t columns = 400'000;
  const Pick mostly_zero = [](Random& random) { return random.below(4) == 0 ? 1 : 0; };
  const Matrix rows = without_zeros(random_cells<float>(columns * 6, mostly_zero), columns);
  const Split split = number_split(columns, &Random::fraction);
  expect_plain(random_trees(9, 2, split), rows);
  // These read more columns than a short slot can number.
  expect_plain(random_trees(60, 0, split, 3000), rows);
}

TEST(PackedForest, ChecksShapesAndCancels) {
  const auto trees = random_trees(3, 0, number_split(2, small_integer));
  const PackedForest forest(trees, 2, Voting::soft);
  const Matrix row = Matrix::dense(std::vector<double>{1, 2}, 1, 2);
  std::vector<double> out(1);
  EXPECT_NO_THROW(forest.predict(row.slice(0, 0), {}, {}));
  EXPECT_THROW(forest.predict(row, {}, {}), Error);
  EXPECT_THROW(forest.predict(Matrix::dense(std::vector<double>{1}, 1, 1), out, {}), Error);
  EXPECT_THROW(forest.predict(row, out, {.threads = -1}), ParameterError);
  const std::atomic<bool> cancel = true;
  EXPECT_THROW(forest.predict(row, out, {.cancel = &cancel}), Cancelled);
}

}  // namespace
}  // namespace hingewood::forest
