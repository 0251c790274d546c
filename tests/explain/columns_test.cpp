#include "support/sample_rows.hpp"

namespace hingewood {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

/// y = 10 a + 3 b, and 100 more for the kind v. The last column is constant.
Table additive_table() {
  std::string text = "a,b,kind,flat,y\n";
  for (int row = 0; row < 60; ++row) {
    const int a = row % 3;
    const int b = row / 3 % 2;
    const bool is_v = row >= 48;
    text += std::to_string(a) + "," + std::to_string(b) + (is_v ? ",v,7," : ",u,7,") +
            std::to_string((10 * a) + (3 * b) + (is_v ? 100 : 0)) + "\n";
  }
  return table_of(text);
}

Model exact_tree(const Table& table) {
  return train(table, "y", TreeParams{.ccp_alpha = 0}, {.task = Task::regress, .use_all = true});
}

TEST(PartialDependence, OfASumIsItsTermPlusTheMeanOfTheOthers) {
  const Table table = additive_table();
  const Model model = exact_tree(table);
  const Effect number = partial_dependence(model, table, 0);
  EXPECT_EQ(number.numbers, (Numbers{0, 1, 2}));
  EXPECT_THAT(number.values, Pointwise(DoubleNear(1e-9), Numbers{21.5, 31.5, 41.5}));
  const Effect category = partial_dependence(model, table, 2);
  EXPECT_EQ(category.points, (Texts{"u", "v"}));
  EXPECT_THAT(category.values, Pointwise(DoubleNear(1e-9), Numbers{11.5, 111.5}));
  EXPECT_THAT(refusal_of([&] { return partial_dependence(model, table, 4); }),
              HasSubstr("there is no column 4"));
}

TEST(PartialDependence, CountsWeights) {
  const Table table = additive_table();
  Numbers only_u(60);
  std::fill_n(only_u.begin(), 48, 1);
  EXPECT_THAT(partial_dependence(exact_tree(table), table, 0, 20, {.values = only_u}).values,
              Pointwise(DoubleNear(1e-9), Numbers{1.5, 11.5, 21.5}));
}

TEST(PermutationImportance, OfATermIsTwiceItsShareOfTheVariance) {
  const Table table = additive_table();
  const auto found = permutation_importance(exact_tree(table), table, {.repeats = 200});
  const Numbers variances = {200.0 / 3, 2.25, 1600, 0};
  const double total = variances[0] + variances[1] + variances[2];
  ASSERT_EQ(found.size(), variances.size());
  for (std::size_t column = 0; column < found.size(); ++column) {
    const double expected = 2 * variances[column] / total;
    EXPECT_NEAR(found[column].mean, expected, 0.05 * expected);
    EXPECT_EQ(found[column].metric, Metric::r2);
  }
}

TEST(InformationGain, IsTheEntropyThatAColumnRemoves) {
  const Table table = table_of("same,half,y\np,1,no\np,2,no\nq,3,yes\nq,1,yes\n");
  EXPECT_DOUBLE_EQ(entropy(table.column("y")), 1);
  EXPECT_DOUBLE_EQ(information_gain(table.column("same"), table.column("y")), 1);
  EXPECT_DOUBLE_EQ(conditional_entropy(table.column("half"), table.column("y")), 0.5);
  const ColumnSummary cut = inspect(table, "y").columns.back();
  EXPECT_EQ(cut.threshold, 2.5);
  EXPECT_NEAR(*cut.conditional_entropy, 0.75 * (std::log2(3) - (2.0 / 3)), 1e-12);
}

TEST(InfluentialRows, AddUpToThePredictionLessTheIntercept) {
  const SampleRows rows(50);
  const Model model = rows.fit(precise_svm(), 0);
  const Table row = rows.table(rows.row(3));
  const auto found = influential_rows(model, row, 50).front();
  double sum = model.kernel_svm()->intercepts.front();
  for (const Influence& each : found) sum += each.weight;
  EXPECT_NEAR(sum, outputs(model, row).front(), 1e-9);
  EXPECT_TRUE(std::ranges::is_sorted(found, std::greater(),
                                     [](const Influence& each) { return std::abs(each.weight); }));
}

TEST(InfluentialRows, HaveTheLabelsOfTheirTrainingRows) {
  const SampleRows rows(50);
  const Texts labels = texts_of(rows.target(3));
  for (const auto& list : influential_rows(rows.fit(precise_svm(), 3), rows.table())) {
    EXPECT_EQ(list.size(), 5U);
    for (const Influence& each : list) EXPECT_EQ(each.label, labels[each.row]);
  }
  for (const Params& params : std::vector<Params>{LinearParams(), small_tree()}) {
    EXPECT_THAT(refusal_of([&] { return influential_rows(rows.fit(params, 2), rows.table()); }),
                HasSubstr("only a kernel SVM"));
  }
}

}  // namespace
}  // namespace hingewood
