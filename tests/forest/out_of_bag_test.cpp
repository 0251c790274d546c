#include "forest/out_of_bag.hpp"

#include <gmock/gmock.h>

#include <limits>
#include <numeric>

#include "core/random.hpp"
#include "forest/forest_fit.hpp"
#include "forest/row_draws.hpp"
#include "support/plain_forest.hpp"

namespace hingewood::forest {
namespace {

struct Sample {
  std::size_t columns = 0;
  std::size_t class_count = 0;
  std::vector<std::size_t> category_counts = {};
  std::vector<double> cells = {};
  std::vector<std::int32_t> classes = {};
  std::vector<double> values = {};
  std::vector<double> weights = {};

  void add(std::initializer_list<double> row, double target, double weight = 1) {
    cells.insert(cells.end(), row);
    classes.push_back(static_cast<std::int32_t>(target));
    values.push_back(target);
    weights.push_back(weight);
  }

  [[nodiscard]] std::span<const double> row(std::size_t index) const {
    return std::span(cells).subspan(index * columns, columns);
  }

  [[nodiscard]] tree::TreeData data() const {
    return {Matrix(DenseView<double>{cells.data(), weights.size(), columns}),
            category_counts,
            class_count,
            classes,
            values,
            weights};
  }
};

/// A number, a number with gaps, a category and a constant, under weights that include zero.
Sample mixed_sample(std::size_t class_count, std::size_t rows) {
  Sample sample = {.columns = 4, .class_count = class_count, .category_counts = {0, 0, 40, 0}};
  Random random(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    const double first = random.fraction();
    const double second = random.fraction();
    const std::size_t code = random.below(40);
    const double target = first + (0.9 * second) + (code % 3 == 0 ? 0.7 : 0);
    // Drawn in turn, since compilers differ in the order of a call's arguments.
    const auto weight = static_cast<double>(random.below(4));
    const double noise = 0.3 * random.fraction();
    sample.add({first, random.below(5) == 0 ? std::numeric_limits<double>::quiet_NaN() : second,
                static_cast<double>(code), 0},
               target + noise, weight);
  }
  return sample;
}

double plain_score(const Sample& sample, std::span<const std::size_t> rows,
                   std::span<const double> predictions) {
  double count = 0;
  double hits = 0;
  double mean = 0;
  double error = 0;
  double spread = 0;
  for (const std::size_t row : rows) count += sample.weights[row];
  for (const std::size_t row : rows) mean += sample.weights[row] * sample.values[row] / count;
  for (const std::size_t row : rows) {
    const double weight = sample.weights[row];
    const auto shares = predictions.subspan(row * sample.class_count, sample.class_count);
    hits += std::ranges::max_element(shares) - shares.begin() == sample.classes[row] ? weight : 0;
    error += weight * std::pow(sample.values[row] - predictions[row], 2);
    spread += weight * std::pow(sample.values[row] - mean, 2);
  }
  return sample.class_count > 0 ? hits / count : 1 - (error / spread);
}

std::vector<std::size_t> left_out(const Sample& sample, const ForestParams& params,
                                  std::size_t tree) {
  const auto counts = weighted_sample(RowDraws(sample.data(), params).rates(), false, params, tree);
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < counts.size(); ++row) {
    if (counts[row] == 0 && sample.weights[row] > 0) rows.push_back(row);
  }
  return rows;
}

void expect_brute_force(const Sample& sample, const ForestParams& params) {
  const auto trees = fit_forest(sample.data(), params, 0, {});
  const std::size_t width = std::max<std::size_t>(sample.class_count, 1);
  std::vector<double> means(sample.weights.size() * width);
  std::vector<double> tree_counts(sample.weights.size());
  for (std::size_t tree = 0; tree < trees.size(); ++tree) {
    for (const std::size_t row : left_out(sample, params, tree)) {
      add_plain_vote(trees[tree], sample.row(row), params.voting,
                     std::span(means).subspan(row * width, width));
      ++tree_counts[row];
    }
  }
  std::vector<std::size_t> scored;
  std::size_t never_out = 0;
  for (std::size_t row = 0; row < tree_counts.size(); ++row) {
    for (double& sum : std::span(means).subspan(row * width, width)) sum /= tree_counts[row];
    if (tree_counts[row] > 0) scored.push_back(row);
    if (tree_counts[row] == 0 && sample.weights[row] > 0) ++never_out;
  }
  ASSERT_GT(never_out, 0);
  for (const int threads : {1, 2}) {
    tree::TreeData data = sample.data();
    if (threads == 2) data.rows = without_zeros(sample.cells, sample.columns);
    const OutOfBag result = out_of_bag(trees, data, params, {.threads = threads});
    EXPECT_THAT(result.predictions, testing::Pointwise(testing::NanSensitiveDoubleEq(), means));
    EXPECT_NEAR(result.score, plain_score(sample, scored, means), 1e-12);
    if (sample.class_count > 0) {
      EXPECT_NEAR(result.curve.back().error, 1 - result.score, 1e-8);
    }
    EXPECT_EQ(result.rows_never_out, never_out);
  }
}

TEST(OutOfBag, EqualsBruteForce) {
  expect_brute_force(mixed_sample(0, 2500), {.n_estimators = 5});
  ForestParams shallow = {.n_estimators = 5, .tree = {.max_depth = 5, .ccp_alpha = 0}};
  expect_brute_force(mixed_sample(3, 2500), shallow);
  shallow.voting = Voting::hard;
  expect_brute_force(mixed_sample(3, 700), shallow);
}

TEST(OutOfBag, HasNoScoreIfNoRowIsLeftOut) {
  const Sample sample = mixed_sample(3, 50);
  const ForestParams params = {.n_estimators = 3, .bootstrap = false};
  const auto trees = fit_forest(sample.data(), params, 0, {});
  EXPECT_TRUE(std::isnan(out_of_bag(trees, sample.data(), params, {}).score));
  EXPECT_THAT(out_of_bag_importances(trees, sample.data(), params, {}), testing::Each(0));
}

TEST(OutOfBag, LearnsNothingFromUniqueNames) {
  Sample sample = {.columns = 1, .class_count = 2, .category_counts = {200}};
  Random random(7);
  for (int row = 0; row < 200; ++row) {
    sample.add({static_cast<double>(row)}, static_cast<double>(random.below(2)));
  }
  const auto trees = fit_forest(sample.data(), {}, 0, {});
  EXPECT_NEAR(out_of_bag(trees, sample.data(), {}, {}).score, 0.5, 0.15);
}

TEST(OutOfBagImportances, PutAWeakSignalAboveNoise) {
  Sample sample = {.columns = 2, .class_count = 2};
  Random random(9);
  for (int row = 0; row < 1000; ++row) {
    const auto bit = static_cast<double>(random.below(2));
    const double label = random.fraction() < 0.3 ? 1 - bit : bit;
    sample.add({bit, random.fraction()}, label);
  }
  const auto trees = fit_forest(sample.data(), {}, 0, {});
  const auto importances = out_of_bag_importances(trees, sample.data(), {}, {});
  EXPECT_GT(importances[0], 0.05);
  EXPECT_NEAR(importances[1], 0, 0.03);
}

/// The row's loss in a tree: 1 if the leaf favours another class most, or the squared error.
double plain_loss(const Sample& sample, const Tree& tree, const NodeStatistics& nodes,
                  std::size_t row, std::span<const double> cells) {
  const std::size_t leaf = tree.leaf_of(cells);
  if (sample.class_count == 0) return std::pow(sample.values[row] - nodes.values[leaf], 2);
  std::vector<double> lifts(sample.class_count);
  for (std::size_t label = 0; label < sample.class_count; ++label)
    lifts[label] = nodes.values[(leaf * sample.class_count) + label] / nodes.values[label];
  return std::ranges::max_element(lifts) - lifts.begin() == sample.classes[row] ? 0 : 1;
}

/// The fall in balanced accuracy or R^2, as a mean over all donors and each row's trees.
double expected_fall(const Sample& sample, std::span<const Tree> trees, const ForestParams& params,
                     std::size_t column) {
  const std::size_t count = sample.weights.size();
  const double total = std::reduce(sample.weights.begin(), sample.weights.end());
  std::vector<double> rises(count);
  std::vector<double> tree_counts(count);
  for (std::size_t tree = 0; tree < trees.size(); ++tree) {
    const NodeStatistics nodes = node_statistics(trees[tree]);
    for (const std::size_t row : left_out(sample, params, tree)) {
      ++tree_counts[row];
      std::vector cells(sample.row(row).begin(), sample.row(row).end());
      rises[row] -= plain_loss(sample, trees[tree], nodes, row, cells);
      for (std::size_t donor = 0; donor < count; ++donor) {
        cells[column] = sample.row(donor)[column];
        rises[row] +=
            sample.weights[donor] / total * plain_loss(sample, trees[tree], nodes, row, cells);
      }
    }
  }
  const double mean =
      std::inner_product(sample.weights.begin(), sample.weights.end(), sample.values.begin(), 0.0) /
      total;
  double fall = 0;
  for (std::size_t row = 0; row < count; ++row) {
    double unit = 0;
    for (std::size_t other = 0; other < count; ++other) {
      const bool is_alike = sample.classes[other] == sample.classes[row];
      unit += sample.weights[other] *
              (sample.class_count == 0 ? std::pow(sample.values[other] - mean, 2)
                                       : static_cast<double>(is_alike ? sample.class_count : 0));
    }
    if (tree_counts[row] > 0) fall += sample.weights[row] * rises[row] / tree_counts[row] / unit;
  }
  return fall;
}

TEST(OutOfBagImportances, ApproachTheMeanOverAllDonors) {
  for (const std::size_t class_count : {0, 3}) {
    const Sample sample = mixed_sample(class_count, 240);
    const ForestParams params = {.n_estimators = 60, .tree = {.max_depth = 5, .ccp_alpha = 0}};
    tree::TreeData data = sample.data();
    const auto trees = fit_forest(data, params, 0, {});
    const auto importances = out_of_bag_importances(trees, data, params, {.threads = 1});
    for (std::size_t column = 0; column < 3; ++column) {
      const double expected = expected_fall(sample, trees, params, column);
      EXPECT_NEAR(importances[column], expected, 0.02 + (0.05 * expected));
    }
    EXPECT_EQ(importances[3], 0);
    data.rows = without_zeros(sample.cells, sample.columns);
    EXPECT_EQ(out_of_bag_importances(trees, data, params, {.threads = 2}), importances);
  }
}

}  // namespace
}  // namespace hingewood::forest
