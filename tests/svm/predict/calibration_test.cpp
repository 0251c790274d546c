#include "svm/predict/calibration.hpp"

#include <cmath>
#include <random>

#include "support/files.hpp"
#include "svm/one_vs_one.hpp"

namespace hingewood::svm {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

std::vector<ScoredRow> drawn_from(Sigmoid truth, double center, double spread) {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> uniform;
  std::vector<ScoredRow> rows(400);
  for (ScoredRow& row : rows) {
    const double value = (4 * uniform(random)) - 2;
    row = {center + (spread * value), 0.5 + uniform(random), uniform(random) < truth(value)};
  }
  return rows;
}

TEST(Calibration, TheLikelihoodIsStationaryAtAnyScale) {
  for (const double spread : {1e-6, 1.0, 1e6}) {
    const auto rows = drawn_from({2, -1}, -1, spread);
    const Sigmoid fitted = fit_sigmoid(rows, {98, 298});
    double by_slope = 0;
    double by_offset = 0;
    for (const ScoredRow& row : rows) {
      const double error = row.weight * (fitted(row.value) - (row.positive ? 0.99 : 1.0 / 300));
      by_slope += error * (row.value + 1) / spread;
      by_offset += error;
    }
    EXPECT_NEAR(by_slope, 0, 1e-6);
    EXPECT_NEAR(by_offset, 0, 1e-6);
    EXPECT_NEAR(fitted.slope * spread, 2, 0.5);
  }
}

TEST(Calibration, ReversedOrConstantValuesStillGiveARisingSigmoid) {
  for (const double spread : {1.0, 0.0}) {
    const Sigmoid fitted = fit_sigmoid(drawn_from({-3, 0}, 0.3, spread), {200, 200});
    EXPECT_GT(fitted.slope, 0);
    EXPECT_NEAR(fitted(0.3), 0.5, 0.06);
  }
}

TEST(Calibration, CouplingRecoversProbabilitiesThatThePairsAgreeOn) {
  const Numbers truth = {0.5, 0.01, 0.2, 0.29};
  Numbers values;
  for (const auto [first, second] : class_pairs(truth.size())) {
    values.push_back(std::log(truth[first] / truth[second]));
  }
  Numbers found(truth.size());
  couple_pairs(values, std::vector<Sigmoid>(values.size()), found);
  EXPECT_THAT(found, Pointwise(DoubleNear(1e-12), truth));
}

TEST(Calibration, CouplingMinimisesTheDisagreement) {
  const Numbers values = {1, -2, 0.5};
  const auto disagreement = [&](const Numbers& shares) {
    double sum = 0;
    auto value = values.begin();
    for (const auto [first, second] : class_pairs(3)) {
      const double chance = Sigmoid{}(*value++);
      sum += std::pow(((1 - chance) * shares[first]) - (chance * shares[second]), 2);
    }
    return sum;
  };
  Numbers found(3);
  couple_pairs(values, std::vector<Sigmoid>(3), found);
  EXPECT_NEAR(found[0] + found[1] + found[2], 1, 1e-15);
  for (int first = 0; first <= 100; ++first) {
    for (int second = 0; first + second <= 100; ++second) {
      ASSERT_LE(disagreement(found),
                disagreement({first / 100.0, second / 100.0, (100 - first - second) / 100.0}));
    }
  }
}

TEST(Calibration, ExtremeValuesStillGiveProbabilities) {
  Numbers found(3);
  couple_pairs(Numbers{1e9, -1e9, 1e9}, std::vector<Sigmoid>(3), found);
  EXPECT_THAT(found, testing::Each(DoubleNear(1.0 / 3, 1e-12)));
  normalize_against_rest(Numbers{-1e4, -1e4 + std::log(3), -1e9}, std::vector<Sigmoid>(3), found);
  EXPECT_THAT(found, Pointwise(DoubleNear(1e-9), Numbers{0.25, 0.75, 0}));
}

TEST(Calibration, ProgressRisesOnceAndFoldsDoNotWarn) {
  std::mt19937 random(2);
  std::string text;
  for (int row = 0; row < 300; ++row) {
    text += std::to_string(row % 3) + " 1:" + std::to_string(random() % 99) +
            " 2:" + std::to_string(random() % 99) + "\n";
  }
  for (const Params& params :
       {Params(SvmParams{.probability = true, .max_iter = 2}),
        Params(
            LinearParams{.loss = Loss::hinge, .probability = true, .tol = 1e-14, .max_iter = 1})}) {
    Numbers progress;
    Texts warnings;
    Context context = collecting(warnings);
    context.on_progress = [&](double share) { progress.push_back(share); };
    EXPECT_TRUE(train(table_of(text), "", params, {}, context).has_probabilities());
    EXPECT_TRUE(std::ranges::is_sorted(progress));
    EXPECT_EQ(progress.back(), 1);
    EXPECT_THAT(warnings, testing::ElementsAre(testing::HasSubstr("did not converge")));
  }
}

}  // namespace
}  // namespace hingewood::svm
