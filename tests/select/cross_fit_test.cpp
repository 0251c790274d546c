#include "hingewood/detail/cross_fit.hpp"

#include <gmock/gmock.h>

#include "model/svm/shared_kernel.hpp"
#include "support/plain_svm.hpp"

namespace hingewood::select {
namespace {

constexpr std::size_t rows = 600;

Examples examples_with(std::size_t columns, Task task) {
  const Points points = random_points(rows, columns, Cells::normal, 5);
  Examples examples = {
      .features = Table(dense_matrix(points)), .task = task, .classes = {{"a", "b", "c"}}};
  for (const Point& point : points) {
    examples.values.push_back(point[0] + (point[1] * point[2]));
    examples.classes.codes.push_back(static_cast<std::int32_t>(std::abs(examples.values.back())) %
                                     3);
    examples.weights.push_back(point[3] > 1 ? 2 : 1);
  }
  return examples;
}

std::vector<Split> three_folds() {
  std::vector<Split> folds(4);
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t fold = 0; fold < 4; ++fold)
      (row % 4 == fold ? folds[fold].held_out : folds[fold].training).push_back(row);
  }
  folds.pop_back();
  return folds;
}

std::vector<FoldFit> fit_all(const Examples& examples, const std::vector<Params>& candidates,
                             int threads, double seconds = 1e9) {
  std::vector<FoldFit> fits;
  cross_fit(examples, candidates, three_folds(),
            {.extras = {Decisions::pairwise}, .time_limit = seconds},
            [&](FoldFit fit) { fits.push_back(std::move(fit)); }, {.threads = threads});
  std::ranges::sort(fits, {},
                    [](const FoldFit& fit) { return std::pair(fit.candidate, fit.fold); });
  return fits;
}

const std::vector<double>& numbers_of(const Predictions& predictions) {
  return predictions.decisions.empty() ? predictions.values : predictions.decisions;
}

/// Against fits on copies of the training rows alone.
void expect_independent_results(const Examples& examples, const std::vector<Params>& candidates) {
  const auto fits = fit_all(examples, candidates, 2);
  const auto alone = fit_all(examples, candidates, 1);
  ASSERT_EQ(fits.size(), 3 * candidates.size());
  for (std::size_t index = 0; index < fits.size(); ++index) {
    const FoldFit& fit = fits[index];
    ASSERT_EQ(fit.error, "");
    const Split fold = three_folds()[fit.fold];
    Examples part = examples;
    part.features = examples.features.take(fold.training);
    part.classes.codes = gather(examples.classes.codes, fold.training);
    part.values = gather(examples.values, fold.training);
    part.weights = gather(examples.weights, fold.training);
    const Predictions expected =
        train(part, candidates[fit.candidate])
            .predict_rows(examples.features.take(fold.held_out),
                          {.decisions = fit.held_out.decisions.empty() ? Decisions::none
                                                                       : Decisions::pairwise});
    EXPECT_THAT(numbers_of(fit.held_out),
                testing::Pointwise(testing::DoubleNear(0.01), numbers_of(expected)));
    EXPECT_EQ(numbers_of(fit.held_out), numbers_of(alone[index].held_out));
  }
}

TEST(CrossFit, PathsOfCGiveIndependentFits) {
  for (const Task task : {Task::classify, Task::regress}) {
    expect_independent_results(
        examples_with(5, task),
        {SvmParams{.C = 10}, SvmParams{.C = 0.1}, SvmParams{.C = 1}, SvmParams{.gamma = 1.0}});
  }
  expect_independent_results(
      examples_with(5, Task::regress),
      {TreeParams{.max_depth = 3, .ccp_alpha = 0}, ForestParams{.n_estimators = 3}});
}

TEST(CrossFit, SharedKernelsGiveIndependentFits) {
  for (const Task task : {Task::classify, Task::regress}) {
    const Examples examples = examples_with(100, task);
    SvmParams scaled;
    SvmParams plain = {.gamma = 0.01, .scale = Scaling::none, .impute = false};
    const auto shared = [&](const SvmParams& params) {
      return model::share_kernel(examples, {}, params, 2, {});
    };
    EXPECT_THAT(shared(plain),
                testing::Optional(testing::Field(&model::SharedKernel::suits_any_weights, true)));
    EXPECT_THAT(shared(scaled),
                testing::Optional(testing::Field(&model::SharedKernel::suits_any_weights, false)));
    EXPECT_FALSE(shared({.cache_size = 1}));
    std::vector<Params> candidates = {scaled, plain};
    scaled.C = plain.C = 8;
    candidates.insert(candidates.end(), {scaled, plain});
    expect_independent_results(examples, candidates);
  }
}

TEST(CrossFit, AFailingCandidateIsReportedAndTheRestGoOn) {
  const auto fits =
      fit_all(examples_with(5, Task::classify), {SvmParams{.nu = 0.99}, SvmParams{}}, 2);
  ASSERT_EQ(fits.size(), 6);
  EXPECT_THAT(fits[0].error, testing::HasSubstr("infeasible"));
  EXPECT_EQ(fits[5].held_out.classes.size(), rows / 4);
}

TEST(CrossFit, OnlyTheFirstCandidateOutlivesTheTimeLimit) {
  const auto fits = fit_all(examples_with(5, Task::classify), {TreeParams{}, SvmParams{}}, 2, 0);
  ASSERT_EQ(fits.size(), 3);
  EXPECT_EQ(fits.back().candidate, 0);
}

}  // namespace
}  // namespace hingewood::select
