#include <numeric>
#include <random>

#include "support/files.hpp"

namespace hingewood::model {
namespace {

using testing::HasSubstr;

const SvmParams raw_line = {
    .C = 100, .kernel = Kernel::linear, .tol = 1e-8, .scale = Scaling::none};

Numbers decisions(const Model& model, const Table& table, Decisions kind = Decisions::pairwise) {
  return model.predict_rows(table, {.decisions = kind}).decisions;
}

auto near(const Numbers& expected) {
  return testing::Pointwise(testing::DoubleNear(1e-4), expected);
}

std::string train_error(std::string_view text, const TrainOptions& options = {},
                        const SvmParams& params = {}) {
  return error_of([&] { return train(table_of(text), "y", params, options); });
}

TEST(Train, FindsTheTextbookMarginAndMatchesColumnsByName) {
  const Model model = train(table_of("a,b,y\n0,0,no\n2,0,yes\n0,2,yes"), "y", raw_line);
  EXPECT_THAT(decisions(model, table_of("b,other,a\n0,x,0\n1,x,3")), near({-1, 3}));
  EXPECT_THAT(decisions(model, Matrix::dense<float>({3, 1}, 1, 2)), near({3}));
  EXPECT_THAT(decisions(model, Table(Matrix::dense<float>({9, 1, 3}, 1, 3), {"c", "b", "a"})),
              near({3}));
  EXPECT_THAT(error_of([&] { return model.predict(table_of("a,c\n1,2")); }),
              HasSubstr("lacks 'b'"));
  EXPECT_THAT(error_of([&] { return model.predict(Matrix::dense<float>({1}, 1, 1)); }),
              HasSubstr("expects 2"));
}

TEST(Train, LabelsKeepTheirSpelling) {
  const Table table = table_of("x,y\n0,-1\n1,+1", read_options("y", {}));
  EXPECT_EQ(train(table, "y").predict(table), (Texts{"-1", "+1"}));
  const Table fractions = table_of("0.2 1:1\n0.7 1:-1");
  EXPECT_EQ(train(fractions, "").predict(fractions), (Texts{"0.2", "0.7"}));
}

TEST(Train, KeepsTheOrderOfReadyMadeClasses) {
  const Table table = Matrix::dense<double>({0, 2}, 2, 1);
  const Model model = train_classifier(table, {.labels = {"z", "a"}, .codes = {0, 1}}, raw_line);
  EXPECT_THAT(decisions(model, table), near({-1, 1}));
  EXPECT_EQ(model.predict(table), (Texts{"z", "a"}));
}

TEST(Train, AWeightEqualsRepeatedRows) {
  const SvmParams params = {.class_weight = {.balanced = true}, .tol = 1e-8};
  const Table table = table_of("x,c,w,y\n0,p,3,a\n1,q,1,b\n,p,2,b\n5,q,1,a\n900,r,0,b");
  const Table repeated = table.take(std::vector<std::size_t>{0, 0, 0, 1, 2, 2, 3});
  EXPECT_THAT(decisions(train(table, "y", params, {.weight = "w"}), table),
              near(decisions(train(repeated, "y", params, {.drop = {"w"}}), table)));
}

TEST(Train, RowsWithNoLabelAreLeftOutWithAWarning) {
  Texts warnings;
  const Table table = table_of("x,y\n0,a\n1.5,\n2,b");
  EXPECT_THAT(decisions(train(table, "y", raw_line, {}, collecting(warnings)), table),
              near({-1, 0.5, 1}));
  EXPECT_THAT(warnings, testing::ElementsAre(HasSubstr("left out 1 row with no label")));
}

TEST(Train, NumbersCanBeCategories) {
  const Table table = table_of("zip,y\n1,a\n2,b\n3,a");
  const Model model = train(table, "y", raw_line, {.categorical = {"zip"}});
  EXPECT_EQ(model.predict(table_of("zip\n2.0\n3", model.read_options())), (Texts{"b", "a"}));
}

TEST(Train, RefusesWhatItCannotLearnFrom) {
  EXPECT_THAT(train_error("x,y\n1,a\n2,a"), HasSubstr("only one class, 'a'"));
  EXPECT_THAT(train_error("x,y\n1,\n2,"), HasSubstr("no row with a label"));
  EXPECT_THAT(train_error("y\na\nb"), HasSubstr("no columns to learn from"));
  EXPECT_THAT(train_error("x,y\n1,1\n2,inf"), HasSubstr("line 3: the label 'inf'"));
  EXPECT_THAT(train_error("x,y\n1,a\n,b", {}, {.impute = false}), HasSubstr("line 3, column 'x'"));
  EXPECT_THAT(train_error("x,w,y\n1,1,a\n2,-1,b", {.weight = "w"}),
              HasSubstr("line 3: the weight is -1"));
  EXPECT_THAT(train_error("x,w,y\n1,1,a\n2,0,b", {.weight = "w"}),
              HasSubstr("one class with weight"));
  EXPECT_THAT(train_error("x,y\n1,a\n2,b", {.drop = {"z"}}), HasSubstr("no column 'z'"));
  EXPECT_THAT(train_error("x,y\n1,0.1\n2,b", {.task = Task::regress}),
              HasSubstr("line 3, column 'y': 'b' is not a number"));
  EXPECT_THAT(train_error("x,y\n1,0.1\n2,inf", {.task = Task::regress}),
              HasSubstr("line 3: the target is infinity"));
  EXPECT_THAT(train_error("x,y\n1,1\n2,2", {.task = Task::regress}, {.probability = true}),
              HasSubstr("probability does not apply to regression"));
  EXPECT_THAT(train_error("x,y\n1,a\n2,b", {}, {.C = 2, .nu = 0.5}),
              HasSubstr("C does not apply to nu-SVC"));
}

TEST(Train, InfersTheTaskFromTheNumbers) {
  const auto task = [](double first, double step, std::size_t distinct, std::size_t rows) {
    Numbers values(rows);
    for (std::size_t row = 0; row < rows; ++row)
      values[row] = first + (step * static_cast<double>(row % distinct));
    return choose_task(Table({Column::numeric("y", values)}), "y", {});
  };
  EXPECT_EQ(task(3, 1, 7, 100), Task::classify);
  EXPECT_EQ(task(1, 1, 100, 1000), Task::classify);
  EXPECT_EQ(task(1, 1, 100, 100), Task::regress);
  EXPECT_EQ(task(15000, 100, 100, 1000), Task::regress);
  EXPECT_EQ(task(0, 0.5, 5, 100), Task::regress);
}

TEST(Predict, BatchesDoNotChangeARow) {
  constexpr std::size_t classes = 60;  // So many pairs that these rows take several batches.
  constexpr std::size_t rows = 5000;
  std::mt19937 random(3);
  std::string text;
  for (std::size_t row = 0; row < rows; ++row) {
    text += std::to_string(row % classes) + " " + std::to_string(1 + (random() % 3)) + ":" +
            std::to_string(1 + (random() % 99)) + "\n";
  }
  const Table table = table_of(text);
  std::vector<std::size_t> some(2 * classes);
  std::iota(some.begin(), some.end(), rows - some.size());
  for (const Scaling scale : {Scaling::automatic, Scaling::standard}) {
    const Model model = train(table.take(some), "", SvmParams{.scale = scale});
    Numbers progress;
    const Numbers all =
        model
            .predict_rows(table, {.decisions = Decisions::per_class},
                          {.on_progress = [&](double share) { progress.push_back(share); }})
            .decisions;
    EXPECT_GT(progress.size(), 1);
    EXPECT_TRUE(std::ranges::is_sorted(progress));
    EXPECT_EQ(Numbers(all.end() - (2 * classes * classes), all.end()),
              decisions(model, table.take(some), Decisions::per_class));
    EXPECT_TRUE(model.predict(table.take({})).empty());
  }
}

}  // namespace
}  // namespace hingewood::model
