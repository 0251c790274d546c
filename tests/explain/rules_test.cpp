#include <sstream>

#include "support/sample_rows.hpp"

namespace hingewood {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

/// Follows lines such as "|   a <= 0.5 -> yes (9 rows; ...)". Returns the conditions that held, and
/// then the label.
Texts follow(const std::string& rules_text, const Numbers& row) {
  Texts path;
  std::istringstream lines(rules_text);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t start = line.find_first_not_of("| ");
    if (start != 4 * path.size()) continue;
    std::string name;
    std::string relation;
    std::string threshold;
    std::string arrow;
    std::string label;
    std::istringstream(line.substr(start)) >> name >> relation >> threshold >> arrow >> label;
    if ((row.at(name[0] - 'a') <= std::stod(threshold)) != (relation == "<=")) continue;
    path.push_back(name.append(" ").append(relation).append(" ").append(threshold));
    if (arrow != "->") continue;
    path.push_back(label);
    break;
  }
  return path;
}

TEST(TreeRules, ReproduceThePredictionsAndThePaths) {
  const SampleRows rows(200);
  const Model model = rows.fit(small_tree(), 3);
  const Texts predicted = model.predict(rows.table());
  const Texts sentences = path_sentences(model, rows.table());
  const std::string text = rules(model);
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    Texts path = follow(text, rows.row(row));
    ASSERT_EQ(path.back(), predicted[row]);
    path.pop_back();
    EXPECT_THAT(sentences[row], StartsWith("Because " + path.front()));
    for (const std::string& condition : path) EXPECT_THAT(sentences[row], HasSubstr(condition));
    EXPECT_THAT(sentences[row], HasSubstr("the tree predicts " + predicted[row] + " with"));
  }
}

TEST(TreeRules, OfOneLeafCoverAllRows) {
  const SampleRows rows(4);
  const Model model = train_regressor(rows.table(), Numbers(4, 2.5), small_tree());
  EXPECT_EQ(rules(model), "all rows -> 2.5 (4 rows)\n");
  EXPECT_EQ(path_sentences(model, rows.table()).front(),
            "As for every row, the tree predicts 2.5, from 4 training rows.");
}

TEST(TreeRules, NeedASingleTree) {
  const SampleRows rows(40);
  const Model forest = rows.fit(small_forest(), 2);
  EXPECT_THAT(refusal_of([&] { return rules(forest); }), HasSubstr("single_tree"));
  for (const Model& model : {forest, rows.fit(LinearParams(), 2)}) {
    EXPECT_THROW(rules(model), ParameterError);
    EXPECT_THAT(refusal_of([&] { return path_sentences(model, rows.table()); }),
                HasSubstr("only a single tree"));
  }
}

}  // namespace
}  // namespace hingewood
