#include "support/files.hpp"

namespace hingewood::select {
namespace {

using testing::HasSubstr;

TEST(Evaluate, MatchesLabelsByValueAndCountsNewOnesAsWrong) {
  const Model model = train(table_of("-1 1:-1\n+1 1:1"), "", SvmParams{.kernel = Kernel::linear});
  Texts warnings;
  const Evaluation result =
      evaluate(model, table_of("1.0 1:2\n1 1:-1\n-1 1:-2\n7 1:3\n1:4"), "", collecting(warnings));
  EXPECT_EQ(result.rows, 4);
  EXPECT_EQ(result.labels, (Texts{"-1", "+1", "7"}));
  EXPECT_EQ(result.confusion, (Confusion{{1, 0, 0}, {1, 1, 0}, {0, 1, 0}}));
  EXPECT_EQ(result.auroc, 0.5);
  EXPECT_THAT(warnings, testing::ElementsAre(HasSubstr("'7'"), HasSubstr("1 row with no label")));
  EXPECT_THAT(error_of([&] { return evaluate(model, table_of("5 1:1")); }),
              HasSubstr("none of the model's"));
}

TEST(Holdout, TakesTheShareOfEachClassByItsSeed) {
  Numbers labels(40, 0);
  labels.resize(60, 1);
  labels.push_back(2);
  const Column target = Column::numeric("y", labels);
  const Split split = stratified_holdout(target, 0.25, 1);
  const Texts held = texts_of(target.take(split.held_out));
  EXPECT_EQ(std::ranges::count(held, "0"), 10);
  EXPECT_EQ(std::ranges::count(held, "1"), 5);
  EXPECT_EQ(split.training.size(), 46);
  EXPECT_EQ(stratified_holdout(target, 0.25, 1).held_out, split.held_out);
  EXPECT_NE(stratified_holdout(target, 0.25, 2).held_out, split.held_out);
  EXPECT_EQ(stratified_holdout(target, 0.99, 1).training.size(), 3);
  EXPECT_THROW(stratified_holdout(target, 1, 1), ParameterError);
}

}  // namespace
}  // namespace hingewood::select
