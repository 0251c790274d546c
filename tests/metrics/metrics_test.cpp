#include <random>

#include "support/files.hpp"

namespace hingewood::metrics {
namespace {

using Codes = std::vector<std::int32_t>;

TEST(Metrics, ConfusionRowsAreTrueClasses) {
  const Confusion confusion = confusion_matrix(Codes{0, 0, 1, 1}, Codes{0, 1, 1, 1}, 2);
  EXPECT_EQ(confusion, (Confusion{{1, 1}, {0, 2}}));
  EXPECT_EQ(accuracy(confusion), 0.75);
  EXPECT_THROW(confusion_matrix(Codes{0}, Codes{2}, 2), Error);
}

TEST(Metrics, ACurveHasOnePointForTiedScores) {
  const std::vector scores = {0.9, 0.5, 0.5, 0.1};
  const auto curve = threshold_curve(Codes{1, 1, 0, 0}, scores, 1);
  EXPECT_THAT(curve, testing::ElementsAre(testing::FieldsAre(testing::Gt(1e308), 0, 0, 1),
                                          testing::FieldsAre(0.9, 0, 0.5, 1),
                                          testing::FieldsAre(0.5, 0.5, 1, 2.0 / 3),
                                          testing::FieldsAre(0.1, 1, 1, 0.5)));
  EXPECT_TRUE(threshold_curve(Codes{1, 1, 1, 1}, scores, 1).empty());
}

TEST(Metrics, AurocEqualsCountingEveryPair) {
  std::mt19937 random(4);
  for (int trial = 0; trial < 50; ++trial) {
    Codes truth = {0, 1};
    Numbers scores = {2, 3};
    while (truth.size() < 30) {
      truth.push_back(static_cast<std::int32_t>(random() % 3));
      scores.push_back(static_cast<double>(random() % 6));
    }
    double wins = 0;
    double pairs = 0;
    for (std::size_t one = 0; one < truth.size(); ++one) {
      for (std::size_t other = 0; other < truth.size(); ++other) {
        if (truth[one] != 1 || truth[other] == 1) continue;
        ++pairs;
        wins +=
            scores[one] == scores[other] ? 0.5 : static_cast<double>(scores[one] > scores[other]);
      }
    }
    EXPECT_DOUBLE_EQ(auroc(truth, scores, 1).value(), wins / pairs);
  }
  EXPECT_FALSE(auroc(Codes{1, 1}, Numbers{0, 1}, 1));
}

}  // namespace
}  // namespace hingewood::metrics
