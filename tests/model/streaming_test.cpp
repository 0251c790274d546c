#include <fmt/core.h>

#include <cmath>

#include "support/files.hpp"

namespace hingewood::model {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Later rows have missing values, and a colour or an index that the first 100 lack.
std::string rows_text(std::size_t rows, bool sparse, Task task) {
  std::string text = sparse ? "" : "a,b,colour,y\n";
  for (std::size_t row = 0; row < rows; ++row) {
    const double a = std::sin(static_cast<double>(row)) * 3;
    const double b = std::cos(static_cast<double>(row * row)) + static_cast<double>(row % 3);
    const double y = task == Task::regress ? a + b : static_cast<double>(row % 3);
    const bool is_odd_one = row >= 100 && row % 50 == 0;
    if (sparse) {
      text += fmt::format("{} 1:{} {}:{}{}\n", y, a, 2 + (row % 7), b, is_odd_one ? " 40:1" : "");
    } else {
      const char* usual = row % 2 == 0 ? "red" : "blue";
      text += fmt::format("{},{},{},{}\n", a, is_odd_one ? "" : fmt::format("{}", b),
                          is_odd_one ? "mauve" : usual, y);
    }
  }
  return text;
}

void append(auto& all, const auto& more) { all.insert(all.end(), more.begin(), more.end()); }

class Streaming : public testing::TestWithParam<std::tuple<std::string, bool, Task>> {};

TEST_P(Streaming, NoResultDependsOnTheBatch) {
  const auto& [name, sparse, task] = GetParam();
  const Model model = train(table_of(rows_text(100, sparse, task)), sparse ? "" : "y",
                            default_params(name), {.task = task});
  const Scratch scratch;
  const auto path = scratch.write("rows", rows_text(400, sparse, task));
  const bool has_decisions = task == Task::classify && model.trees().empty();
  const Extras extras = {has_decisions ? Decisions::pairwise : Decisions::none,
                         model.has_probabilities()};
  Texts expected_warnings;
  const Table table = read_table(path, model.read_options(), collecting(expected_warnings));
  const Predictions expected = model.predict_rows(table, extras, collecting(expected_warnings));
  EXPECT_THAT(expected_warnings, ElementsAre(HasSubstr(sparse ? "6 values" : "6 cells")));
  const Evaluation scores = evaluate(model, table);

  for (const std::size_t bytes : {1, 3000}) {
    const DataFile file = {path, {}, bytes};
    Predictions all;
    Texts warnings;
    std::size_t batches = 0;
    const auto gather = [&](const Table& /*rows*/, const Predictions& some) {
      ++batches;
      append(all.classes, some.classes);
      append(all.values, some.values);
      append(all.decisions, some.decisions);
      append(all.probabilities, some.probabilities);
    };
    predict_file(model, file, extras, gather, collecting(warnings));
    EXPECT_GT(batches, 2);
    EXPECT_EQ(all.classes, expected.classes);
    EXPECT_EQ(all.values, expected.values);
    EXPECT_EQ(all.decisions, expected.decisions);
    EXPECT_EQ(all.probabilities, expected.probabilities);
    EXPECT_EQ(warnings, expected_warnings);

    const Evaluation streamed = evaluate_file(model, file);
    EXPECT_EQ(streamed.rows, 400);
    EXPECT_EQ(streamed.confusion, scores.confusion);
    EXPECT_EQ(streamed.auroc, scores.auroc);
    if (task != Task::regress) continue;
    EXPECT_EQ(streamed.regression->rmse, scores.regression->rmse);
    EXPECT_EQ(streamed.regression->r2, scores.regression->r2);
  }
}

INSTANTIATE_TEST_SUITE_P(EveryModel, Streaming,
                         testing::Combine(testing::Values("svm", "linear", "tree", "forest"),
                                          testing::Bool(),
                                          testing::Values(Task::classify, Task::regress)));

TEST(StreamedScores, LabelsAreJudgedByTheWholeFile) {
  const Model model = train(table_of("x,y\n1,a\n2,a\n8,b\n9,b\n"), "y");
  const Scratch scratch;
  const auto path = scratch.write("rows", "x,y\n1,z\n1,\n9,c\n1,a\n9,\n9,z\n");
  Texts warnings;
  const Evaluation scores = evaluate_file(model, {path, {}, 1}, "", collecting(warnings));
  EXPECT_EQ(scores.labels, (Texts{"a", "b", "c", "z"}));
  EXPECT_EQ(scores.confusion, (Confusion{{1, 0, 0, 0}, {0, 0, 0, 0}, {0, 1, 0, 0}, {1, 1, 0, 0}}));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("'c', 'z'"), HasSubstr("left out 2 rows")));
}

}  // namespace
}  // namespace hingewood::model
