#include "model/trees/tree_bytes.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>

#include "model/file/short_numbers.hpp"
#include "support/random_trees.hpp"
#include "tree/prune/pruning.hpp"

namespace hingewood::model {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::string bytes_of(const Tree& tree) {
  ByteWriter out;
  write_tree(out, tree);
  return std::move(out).finish();
}

Tree tree_of(std::string_view bytes, std::size_t classes) {
  ByteReader in(bytes, "the tree");
  Tree tree = read_tree(in, RandomTreeProblem::columns, {&classes, 1});
  in.require_end();
  return tree;
}

/// Every member of the tree, in one list.
std::vector<double> members(const Tree& tree) {
  std::vector<double> all;
  const auto add = [&](auto... values) { (all.push_back(static_cast<double>(values)), ...); };
  add(static_cast<int>(tree.criterion), tree.class_count, tree.ccp_alpha);
  for (const TreeNode& node : tree.nodes) {
    add(node.threshold, node.link, node.column, node.is_leaf, node.missing_left, node.saw_missing,
        node.on_categories, node.continues);
  }
  for (const TreeLeaf& leaf : tree.leaves) add(leaf.weight, leaf.rows, leaf.share_count);
  for (const ClassShare& entry : tree.shares) add(entry.label, entry.share);
  for (const NodeSummary& summary : tree.leaf_summaries) add(summary.value, summary.impurity);
  for (const NodeSummary& summary : tree.node_summaries) add(summary.value, summary.impurity);
  for (const std::uint32_t entry : tree.category_lists) add(entry);
  return all;
}

/// The bytes that a real takes, once it has come back bit for bit.
std::size_t length_of(double value) {
  ByteWriter out;
  write_real(out, value);
  ByteReader in(out.bytes(), "the number");
  EXPECT_EQ(std::bit_cast<std::uint64_t>(read_real(in)), std::bit_cast<std::uint64_t>(value));
  in.require_end();
  return out.bytes().size();
}

TEST(ShortNumbers, EveryDoubleComesBackAndCommonOnesAreShort) {
  EXPECT_EQ(length_of(0), 1);
  EXPECT_EQ(length_of(-0.0), 2);
  EXPECT_EQ(length_of(-3.14), 3);
  EXPECT_EQ(length_of(1.0F / 3), 6);
  EXPECT_EQ(length_of(1.0 / 3), 8);
  EXPECT_EQ(length_of(std::numeric_limits<double>::infinity()), 3);
  Random random(0);
  for (int trial = 0; trial < 20000; ++trial) {
    EXPECT_LE(length_of(std::bit_cast<double>(random.next() << random.below(64))), 9);
    const auto digits = static_cast<double>(random.next() >> random.below(64));
    EXPECT_LE(length_of(digits / std::pow(-10.0, random.below(12))), 8);
  }
}

TEST(TreeBytes, NothingIsLost) {
  for (std::uint64_t seed = 0; seed < 210; ++seed) {
    SCOPED_TRACE(seed);
    RandomTreeProblem problem(seed, 80);
    problem.params.min_samples_leaf = static_cast<int>(1 + (seed % 4));
    const Tree whole = problem.fit();
    for (const Tree& tree : {whole, tree::prune(whole, 0.002), tree::prune(whole, 10)}) {
      ASSERT_EQ(members(tree_of(bytes_of(tree), tree.class_count)), members(tree));
    }
  }
}

TEST(TreeBytes, ChangedBytesAreRefusedOrMakeASoundTree) {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    const RandomTreeProblem problem(seed, 20);
    const std::string sound = bytes_of(problem.fit());
    const std::size_t classes = problem.data.class_count;
    for (std::size_t place = 0; place < sound.size(); ++place) {
      EXPECT_THROW(tree_of(sound.substr(0, place), classes), Error);
      for (int bit = 0; bit < 8; ++bit) {
        std::string bytes = sound;
        bytes[place] = static_cast<char>(bytes[place] ^ (1 << bit));
        try {
          const Tree tree = tree_of(bytes, classes);
          ASSERT_EQ(tree.nodes.size() + 1, 2 * tree.leaves.size());
          ASSERT_TRUE(tree.nodes.at(tree.leaf_of(problem.row(place % 20))).is_leaf);
          ASSERT_GE(node_statistics(tree).rows[0], tree.leaves.size());
        } catch (const Error& error) {
          ASSERT_THAT(error.what(), HasSubstr("the tree is damaged"));
        }
      }
    }
  }
}

TEST(TreeBytes, EachFaultIsNamed) {
  Tree stump;
  stump.class_count = 2;
  stump.nodes = {{.threshold = 0.5, .link = 2, .is_leaf = false}, {.link = 0}, {.link = 1}};
  stump.leaves = {{1, 1, 1}, {4, 4, 2}};
  stump.shares = {{0, 1}, {0, 0.25}, {1, 0.75}};
  ASSERT_EQ(members(tree_of(bytes_of(stump), 2)), members(stump));
  const auto expect_refusal = [&](const char* message, void (*damage)(Tree&)) {
    Tree tree = stump;
    damage(tree);
    EXPECT_THAT([&] { tree_of(bytes_of(tree), 2); }, ThrowsMessage<Error>(HasSubstr(message)));
  };
  expect_refusal("criterion", [](Tree& tree) { tree.criterion = Criterion::poisson; });
  expect_refusal("ccp_alpha", [](Tree& tree) { tree.ccp_alpha = -1; });
  expect_refusal("number of nodes", [](Tree& tree) { tree.nodes.pop_back(); });
  expect_refusal("no parent", [](Tree& tree) { std::swap(tree.nodes[0], tree.nodes[1]); });
  expect_refusal("lacks a child", [](Tree& tree) { tree.nodes[2] = tree.nodes[0]; });
  expect_refusal("column", [](Tree& tree) { tree.nodes[0].column = 3; });
  expect_refusal("threshold", [](Tree& tree) { tree.nodes[0].threshold = std::nan(""); });
  expect_refusal("branches", [](Tree& tree) { tree.nodes[0].continues = true; });
  expect_refusal("leaf is empty", [](Tree& tree) { tree.leaves[0].weight = -1; });
  expect_refusal("does not exist", [](Tree& tree) { tree.shares[0].label = 2; });
  expect_refusal("add up to 1", [](Tree& tree) { tree.shares[1].share = 0.5; });
}

}  // namespace
}  // namespace hingewood::model
